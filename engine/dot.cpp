#include "engine/dot.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "engine/dag.pb.h"
#include "engine/dot_label.h"
#include "engine/figures.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using dot_label::bold;
using dot_label::cell;
using dot_label::coloured;
using dot_label::row;
using dot_label::table;
using dot_label::text;

// In characters.
constexpr std::size_t kStepWidth = 44;
constexpr std::size_t kBoxWidth = 58;
constexpr std::size_t kEdgeWidth = 32;
constexpr std::size_t kTitleWidth = 100;

constexpr int kMostSteps = 60;
constexpr std::size_t kMostSideBySide = 5;
constexpr std::string_view kFaint = "#555555";
constexpr std::string_view kCritical = "#a61c1c";
constexpr std::string_view kInk = "#333333";
constexpr std::string_view kLayout =
    R"(  graph [fontname=Helvetica, fontsize=12, labelloc=t, ranksep=0.3, nodesep=0.4, pad=0.15];
  node [fontname=Helvetica, fontsize=10, shape=plain];
  edge [fontname=Helvetica, fontsize=9, color="#333333"];
)";

std::string pen(bool is_critical) { return std::string(is_critical ? kCritical : kInk); }

// Vertices.

/// A step's first word, if that is in capitals, stands in a column of its own. An indented line qualifies the
/// step above it.
std::string step_row(std::string_view line) {
  const std::string_view step = trim(line);
  const std::string_view word = step.substr(0, step.find(' '));
  const auto is_capital = [](char letter) { return (letter >= 'A' && letter <= 'Z') || letter == '_'; };
  if (word.size() < 2 || !std::ranges::all_of(word, is_capital)) {
    return row(cell(R"(align="left" colspan="2")", text(line, kBoxWidth)));
  }
  const std::string keyword = line.starts_with(' ')
                                  ? coloured(kFaint, text("  " + std::string(word), kStepWidth))
                                  : bold(text(word, kStepWidth));
  return row(cell(R"(align="left" valign="top")", keyword) +
             cell(R"(align="left" valign="top")", text(trim(step.substr(word.size())), kStepWidth)));
}

std::string steps_table(const proto::Vertex& vertex) {
  std::string rows = vertex.description().empty() ? step_row(vertex.processor().name()) : "";
  const int count = vertex.description_size();
  for (int index = 0; index < std::min(count, kMostSteps); ++index)
    rows += step_row(vertex.description(index));
  if (count > kMostSteps) rows += step_row("... " + std::to_string(count - kMostSteps) + " more");
  return table(R"(border="0" cellspacing="2" cellpadding="1")", rows);
}

std::string wide_row(const std::string& fill, const std::string& html) {
  return row(cell(R"(colspan="2" align="left" cellpadding="3" bgcolor=")" + fill + "\"", html));
}

/// The time's background is a bar, as long as the vertex's share of the work.
std::string figure_rows(const VertexFigures& figures) {
  if (figures.time.empty()) return "";
  const std::string paper = "#f6f6f6";
  const int percent = std::min(static_cast<int>(figures.busy_share * 100), 99);
  const std::string bar = "#ffd08a;0." + std::to_string(100 + percent).substr(1) + ":" + paper;
  std::string rows = wide_row(percent == 0 ? paper : bar, text(figures.time, kBoxWidth));
  if (!figures.rows.empty()) rows += wide_row(paper, text(figures.rows, kBoxWidth));
  if (!figures.troubles.empty()) rows += wide_row(paper, text(join(figures.troubles, "; "), kBoxWidth));
  if (!figures.counters.empty()) {
    rows += wide_row(paper, R"(<font point-size="8">)" +
                                coloured(kFaint, text(figures.counters, kBoxWidth + 14)) + "</font>");
  }
  return rows;
}

std::string draw_vertex(const proto::Vertex& vertex, const VertexFigures& figures) {
  const std::string name = R"(<font point-size="12">)" + bold(text(vertex.name(), kBoxWidth)) + "</font>";
  const std::string heading = row(cell(R"(align="left" cellpadding="4" bgcolor="#dfe7f2")", name) +
                                  cell(R"(align="right" cellpadding="4" bgcolor="#dfe7f2")", figures.tasks));
  const std::string steps = row(cell(R"(colspan="2" cellpadding="1")", steps_table(vertex)));
  const std::string frame = R"(cellborder="0" cellspacing="0" cellpadding="0" border=")" +
                            std::string(figures.is_critical ? "3" : "1") + R"(" color=")" +
                            pen(figures.is_critical) + "\"";
  return "label=<" + table(frame, heading + steps + figure_rows(figures)) + ">";
}

// Edges.

/// Kinds differ in both line and head, so they can be told apart without colour.
struct EdgeLook {
  std::string name;
  std::string meaning;
  std::string line;
  std::string head;
  bool is_double = false;

  [[nodiscard]] std::string attributes(bool is_critical) const {
    const std::string colour = pen(is_critical) + (is_double ? ":invis:" + pen(is_critical) : "");
    // The weight keeps the critical path straight.
    return "style=" + line + ", arrowhead=" + head + ", color=\"" + colour + "\"" +
           (is_critical ? ", penwidth=2.2, weight=4" : "");
  }
};

EdgeLook look_of(const proto::Edge& edge) {
  const std::string& kind = proto::EdgeKind_Name(edge.kind());
  if (edge.description() == kKeyFilterOnly) return {"KEY_FILTER", "lets a scan skip rows", "dotted", "odot"};
  if (edge.kind() == proto::BROADCAST) return {kind, "all rows to every task", "dashed", "onormal"};
  if (edge.kind() == proto::ONE_TO_ONE) return {kind, "task i feeds task i", "solid", "vee"};
  return {kind, "each row to one task", "solid", "normal", true};
}

/// A heading over lines of text, with room at its sides.
std::string caption(const std::string& heading, const std::vector<std::string>& lines) {
  const auto line_of = [](const std::string& html) {
    const std::string margin = cell(R"(width="5")", "");
    return row(margin + cell(R"(align="left")", html) + margin);
  };
  std::string rows = line_of(bold(text(heading, kEdgeWidth)));
  for (const std::string& line : lines) {
    if (!line.empty()) rows += line_of(text(line, kEdgeWidth));
  }
  return "label=<" + table(R"(border="0" cellspacing="1" cellpadding="0")", rows) + ">";
}

std::string draw_edge(const proto::Edge& edge, const EdgeFigures& figures) {
  EdgeLook look = look_of(edge);
  // Not at the tail, which on a double line takes the colour of the gap.
  if (figures.is_persisted) look.head += "box";
  return look.attributes(figures.is_critical) + ", " +
         caption(proto::EdgeKind_Name(edge.kind()), {figures.routing, figures.traffic});
}

/// One rank after the vertex `last`, with a sample of each look that is in the drawing.
std::string draw_legend(const proto::Dag& dag, const DagFigures& figures, std::size_t last) {
  std::map<std::string, EdgeLook> looks;
  const auto add = [&](const EdgeLook& look) { looks.emplace(look.name, look); };
  for (const proto::Edge& edge : dag.edges()) add(look_of(edge));
  if (std::ranges::any_of(figures.edges, &EdgeFigures::is_persisted)) {
    add({"persisted", "kept for a rerun", "solid", "box"});
  }
  const std::string thick = "thick";
  if (!figures.critical_path.empty()) add({thick, "the critical path", "solid", "none"});
  if (looks.empty()) return "";

  const auto node = [](std::size_t number) { return "legend" + std::to_string(number); };
  std::string dot =
      "  subgraph legend {\n    rank=sink; node [fontsize=9];\n    legend0 [label=\"Legend:  \"];\n";
  for (std::size_t number = 0; const auto& [name, look] : looks) {
    ++number;
    dot += "    " + node(number) + " [" + caption(name, {look.meaning + "    "}) + "];\n";
    dot += "    " + node(number - 1) + " -> " + node(number) + " [" + look.attributes(name == thick) + "];\n";
  }
  return dot + "  }\n  v" + std::to_string(last) + " -> " + node((looks.size() + 1) / 2) +
         " [style=invis, minlen=2];\n";
}

// The whole.

std::string draw_title(const std::string& name, const std::string& total) {
  std::string rows = name.empty() ? "" : row(cell("", bold(text(name, kTitleWidth))));
  if (!total.empty()) rows += row(cell("", text(total, kTitleWidth)));
  return rows.empty() ? ""
                      : "  label=<" + table(R"(border="0" cellspacing="3" cellpadding="0")", rows) + ">;\n";
}

/// Boxes are wider than high, so many that would stand side by side are better stacked, with rows flowing
/// right.
bool is_too_wide(const DagGraph& graph) {
  // Graphviz keeps a vertex close to its consumers, so levels count from the sinks.
  std::vector<std::size_t> levels(graph.order().size());
  std::map<std::size_t, std::size_t> level_sizes;
  for (const std::size_t vertex : graph.order() | std::views::reverse) {
    for (const std::size_t edge : graph.vertex(vertex).outputs) {
      levels[vertex] = std::max(levels[vertex], levels[graph.edge(edge).to] + 1);
    }
    ++level_sizes[levels[vertex]];
  }
  const std::size_t widest = std::ranges::max(level_sizes | std::views::values);
  return widest > kMostSideBySide && 2 * widest > 3 * level_sizes.size();
}

}  // namespace

std::string to_dot(const proto::Dag& dag, const RunReport* report) {
  const DagGraph graph(dag);
  const DagFigures figures = describe_figures(dag, graph, report);
  std::string dot = "digraph {\n" + std::string(kLayout) + draw_title(dag.name(), figures.total);
  if (is_too_wide(graph)) dot += "  rankdir=LR; nodesep=0.25;\n";
  // Nodes are numbered, so that names appear only as escaped text.
  for (const std::size_t index : graph.order()) {
    dot += "  v" + std::to_string(index) + " [" + draw_vertex(dag.vertices(index), figures.vertices[index]) +
           "];\n";
  }
  for (int index = 0; index < dag.edges_size(); ++index) {
    const auto [from, to] = graph.edge(index);
    dot += "  v" + std::to_string(from) + " -> v" + std::to_string(to) + " [" +
           draw_edge(dag.edges(index), figures.edges[index]) + "];\n";
  }
  return dot + draw_legend(dag, figures, graph.order().back()) + "}\n";
}

}  // namespace jaldi
