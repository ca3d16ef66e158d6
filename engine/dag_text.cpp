#include "engine/dag_text.h"

#include "engine/dag.pb.h"
#include "engine/display_text.h"
#include "engine/figures.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

std::string describe_input(const proto::Edge& edge, const EdgeFigures& figures) {
  std::string line = "  <- " + visible(edge.from()) + " " + proto::EdgeKind_Name(edge.kind());
  if (!figures.routing.empty()) line += " " + figures.routing;
  if (!figures.traffic.empty()) line += " [" + figures.traffic + "]";
  return line + "\n";
}

std::string bracketed_line(std::vector<std::string> parts) {
  std::erase(parts, "");
  return parts.empty() ? "" : "  [" + join(parts, "; ") + "]\n";
}

std::string describe_summary(const proto::Dag& dag, const DagFigures& figures) {
  std::vector<std::string> names;
  for (const std::size_t vertex : figures.critical_path)
    names.push_back(visible(dag.vertices(vertex).name()));
  return (names.empty() ? "" : "critical path: " + join(names, " -> ") + "\n") + figures.total + "\n";
}

}  // namespace

std::string describe_dag(const proto::Dag& dag, const RunReport* report) {
  const DagGraph graph(dag);
  const DagFigures figures = describe_figures(dag, graph, report);
  std::string text;
  for (const std::size_t index : graph.order()) {
    const proto::Vertex& vertex = dag.vertices(index);
    const VertexFigures& own = figures.vertices[index];
    text += visible(vertex.name()) + " (" + own.tasks + ")\n";
    for (const std::size_t input : graph.vertex(index).inputs) {
      text += describe_input(dag.edges(input), figures.edges[input]);
    }
    if (vertex.description().empty()) text += "  " + visible(vertex.processor().name()) + "\n";
    for (const std::string& line : vertex.description()) text += "  " + visible(line) + "\n";
    text += bracketed_line({own.rows, own.time, join(own.troubles, "; ")}) + bracketed_line({own.counters});
  }
  return report ? text + describe_summary(dag, figures) : text;
}

}  // namespace jaldi
