#include "engine/dot.h"

#include <array>

#include "engine/dag.pb.h"
#include "engine/figures.h"

namespace jaldi {
namespace {

constexpr std::size_t kLineWidth = 56;
constexpr std::string_view kLineBreak = R"(<br align="left"/>)";
constexpr std::string_view kReplacementCharacter = "\xEF\xBF\xBD";
constexpr std::array kEdgeKinds{proto::BROADCAST, proto::SCATTER_GATHER, proto::ONE_TO_ONE};

std::string style_of(proto::EdgeKind kind) {
  if (kind == proto::BROADCAST) return "style=dashed, arrowhead=empty";
  return kind == proto::SCATTER_GATHER ? "penwidth=2.5, arrowhead=normal" : "style=solid, arrowhead=vee";
}

/// The first character of `text`, or its first byte if that starts none.
std::string_view first_character(std::string_view text) {
  const auto length = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(text[0])));
  const bool is_whole =
      length >= 2 && length <= 4 && length <= text.size() &&
      std::all_of(text.begin() + 1, text.begin() + length, [](char byte) { return (byte & 0xC0) == 0x80; });
  return text.substr(0, is_whole ? length : 1);
}

std::string_view escape_character(std::string_view character) {
  if (character.size() > 1) return character;
  switch (character[0]) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '"': return "&quot;";
    case ']': return "&#93;";
    case '\\': return "\\\\";  // Graphviz would expand \N and its like.
    case '\t': return " ";
    default: return character[0] >= ' ' && character[0] <= '~' ? character : kReplacementCharacter;
  }
}

/// Any bytes as text of an HTML-like label, in lines that are flush left and not too long.
std::string escape(std::string_view text) {
  std::string html;
  std::size_t width = 0;
  while (!text.empty()) {
    const std::string_view character = first_character(text);
    text.remove_prefix(character.size());
    if (character != "\n") html += escape_character(character);
    ++width;
    const bool wraps = (character == " " && width >= kLineWidth) || width >= 2 * kLineWidth;
    if (character == "\n" || (wraps && !text.empty())) {
      html += std::string(kLineBreak) + (wraps ? "    " : " ");
      width = 0;
    }
  }
  // Graphviz refuses an element with no text in it.
  return (html.empty() ? " " : html) + std::string(kLineBreak);
}

template <typename Lines>
std::string row_of(const Lines& lines, const std::string& attributes = {}) {
  std::string html = R"(<tr><td align="left")" + attributes + ">";
  for (const std::string& line : lines) html += escape(line);
  return html + "</td></tr>";
}

std::string draw_vertex(const proto::Vertex& vertex, const TaskCount& tasks, const VertexReport* report) {
  std::string html = R"(<table border="0" cellborder="1" cellspacing="0" cellpadding="4">)";
  html += R"(<tr><td align="left" bgcolor="gray90"><b>)" + escape(vertex.name()) + "</b>" +
          escape(describe_tasks(tasks, report)) + "</td></tr>";
  html += vertex.description().empty() ? row_of(std::array{vertex.processor().name()})
                                       : row_of(vertex.description());
  if (report && report->tasks > 0) html += row_of(describe_figures(*report), R"( bgcolor="lightyellow")");
  return "[label=<" + html + "</table>>]";
}

std::string draw_edge(const proto::Edge& edge, const EdgeReport* report) {
  std::string html = escape("  " + proto::EdgeKind_Name(edge.kind()));
  if (!edge.description().empty()) html += escape("  " + edge.description());
  if (report) html += escape("  " + describe_figures(*report));
  return "[" + style_of(edge.kind()) + ", label=<" + html + ">]";
}

std::string draw_legend() {
  std::string dot = "  subgraph cluster_legend {\n    label=\"Edges\"; fontsize=10; color=gray60;\n";
  dot += "    node [shape=point, style=invis];\n";
  std::size_t node = 0;
  for (const proto::EdgeKind kind : kEdgeKinds) {
    dot += "    legend" + std::to_string(node) + " -> legend" + std::to_string(node + 1) + " [" +
           style_of(kind) + ", label=\"  " + proto::EdgeKind_Name(kind) + "\"];\n";
    node += 2;
  }
  return dot + "  }\n";
}

}  // namespace

std::string to_dot(const proto::Dag& dag, const RunReport* report) {
  const DagGraph graph(dag);
  std::string title = dag.name();
  if (report) title += (title.empty() ? "" : ", ") + format_duration(report->wall_time);
  std::string dot = "digraph {\n  graph [fontname=Helvetica, labelloc=t, label=<" + escape(title) + ">];\n";
  dot +=
      "  node [fontname=Helvetica, fontsize=11, shape=plain];\n  edge [fontname=Helvetica, fontsize=10];\n";
  // Nodes are numbered, so that names appear only as escaped text.
  for (const std::size_t index : graph.order()) {
    const VertexReport* figures = report ? &report->vertices.at(index) : nullptr;
    dot += "  v" + std::to_string(index) + " " +
           draw_vertex(dag.vertices(index), graph.vertex(index).tasks, figures) + ";\n";
  }
  for (int index = 0; index < dag.edges_size(); ++index) {
    const auto [from, to] = graph.edge(index);
    dot += "  v" + std::to_string(from) + " -> v" + std::to_string(to) + " " +
           draw_edge(dag.edges(index), report ? &report->edges.at(index) : nullptr) + ";\n";
  }
  return dot + (dag.edges().empty() ? "" : draw_legend()) + "}\n";
}

}  // namespace jaldi
