#include "engine/figures.h"
#include "operators/expression/expr_proto.h"
#include "operators/pipeline/pipeline.h"
#include "planner/dag_file/bind_edges.h"
#include "planner/dag_file/dag_file.h"
#include "planner/dag_file/hot_key_rules.h"
#include "planner/dag_file/step_text.h"

namespace jaldi {
namespace {

std::string payload_of(const DagWalk& walk, int vertex) {
  proto::Pipeline pipeline;
  for (const std::size_t edge : walk.graph().vertex(vertex).inputs) {
    if (std::cmp_greater_equal(edge, walk.file().edge_size())) continue;  // A group's further member.
    proto::Pipeline::Input& input = *pipeline.add_input();
    input.set_from(walk.file().edge(edge).from());
    to_proto(walk.output(walk.graph().edge(edge).from), *input.mutable_column());
  }
  *pipeline.mutable_step() = walk.file().vertex(vertex).step();
  return pipeline.SerializeAsString();
}

}  // namespace

LoweredDag lower_dag_file(const proto::DagFile& bound, const FunctionRegistry& functions,
                          const Resources& resources) {
  if (std::ranges::any_of(bound.edge(), is_sampled)) {
    return lower_dag_file(with_samplers(bound, functions, resources), functions, resources);
  }
  DagWalk walk(bound, functions, resources);
  proto::Dag dag = walk.outline();
  walk.run([&](const StepSite& site) {
    proto::Vertex& vertex = *dag.mutable_vertices(site.vertex);
    for (std::string& line : describe_step(site, walk)) vertex.add_description(std::move(line));
  });
  for (int index = 0; index < dag.vertices_size(); ++index) {
    proto::Descriptor& processor = *dag.mutable_vertices(index)->mutable_processor();
    processor.set_name(kPipelineProcessor);
    processor.set_payload(payload_of(walk, index));
  }
  for (int position = 0; position < dag.edges_size(); ++position) {
    proto::Edge& edge = *dag.mutable_edges(position);
    const int index = walk.written_edge(position);
    lower_edge(index, walk, edge);
    edge.set_persisted(bound.edge(index).persisted());
    edge.set_description(describe_routing(index, walk));
    if (feeds_only_key_filters(bound.edge(index).from(), bound.vertex(walk.graph().edge(index).to))) {
      edge.set_description(kKeyFilterOnly);
    }
  }
  for (int index = 0; index < dag.vertices_size(); ++index)
    add_hot_key_rules(walk, index, resources.settings, dag);
  return {std::move(dag), walk.result()};
}

}  // namespace jaldi
