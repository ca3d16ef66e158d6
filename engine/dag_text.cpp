#include "engine/dag_text.h"

#include "engine/dag.pb.h"
#include "engine/figures.h"

namespace jaldi {
namespace {

std::string describe_input(const proto::Edge& edge, const EdgeReport* report) {
  std::string line = "<- " + edge.from() + " " + proto::EdgeKind_Name(edge.kind());
  if (!edge.description().empty()) line += " " + edge.description();
  if (report) line += " [" + describe_figures(*report) + "]";
  return line;
}

}  // namespace

std::string describe_dag(const proto::Dag& dag, const RunReport* report) {
  const DagGraph graph(dag);
  std::string text;
  for (const std::size_t index : graph.order()) {
    const proto::Vertex& vertex = dag.vertices(index);
    const VertexReport* figures = report ? &report->vertices.at(index) : nullptr;
    text += vertex.name() + " (" + describe_tasks(graph.vertex(index).tasks, figures) + ")\n";
    for (const std::size_t input : graph.vertex(index).inputs) {
      text += "  " + describe_input(dag.edges(input), report ? &report->edges.at(input) : nullptr) + "\n";
    }
    if (vertex.description().empty()) text += "  " + vertex.processor().name() + "\n";
    for (const std::string& line : vertex.description()) text += "  " + line + "\n";
    if (!figures || figures->tasks == 0) continue;
    for (const std::string& line : describe_figures(*figures)) text += "  [" + line + "]\n";
  }
  if (report) text += "total " + format_duration(report->wall_time) + "\n";
  return text;
}

}  // namespace jaldi
