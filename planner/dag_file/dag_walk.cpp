#include "planner/dag_file/dag_walk.h"

#include <algorithm>

#include "operators/pipeline/pipeline.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

proto::Dag outline_of(const proto::DagFile& file) {
  proto::Dag dag;
  dag.set_name(file.name());
  for (const auto& written : file.vertex()) {
    proto::Vertex& vertex = *dag.add_vertices();
    vertex.set_name(written.name());
    vertex.set_tasks(written.tasks());
  }
  for (const auto& written : file.edge()) {
    proto::Edge& edge = *dag.add_edges();
    edge.set_from(written.from());
    edge.set_to(written.to());
    edge.set_kind(written.kind());
    if (!written.has_hive_bucket()) continue;
    edge.mutable_partitioner()->set_name(kHiveBucketPartitioner);
    edge.mutable_partitioner()->set_payload(written.hive_bucket().SerializeAsString());
  }
  return dag;
}

DagGraph graph_of(const proto::Dag& outline) {
  try {
    return DagGraph(outline);
  } catch (const DagError& error) {
    const auto& [part, index, field] = error.place();
    FieldPath path;
    if (part != DagError::Part::kDag) {
      path.push_back({part == DagError::Part::kVertex ? "vertex" : "edge", static_cast<int>(index)});
    }
    if (!field.empty()) path.push_back({field});
    throw FieldError(error, path);
  }
}

std::uint32_t find_key(const std::string& name, const Schema& schema, const std::string& producer) {
  const auto is_named = [&](const Field& field) { return equals_ignoring_case(field.name, name); };
  const auto matches = std::ranges::count_if(schema, is_named);
  if (matches == 1) return std::ranges::find_if(schema, is_named) - schema.begin();
  if (matches > 1) {
    throw Error(ErrorCode::kInvalid, "'" + producer + "' yields several columns named '" + name + "'");
  }
  std::vector<std::string> names;
  for (const Field& field : schema) names.push_back(field.name);
  throw Error(ErrorCode::kUnknownName, "'" + producer + "' yields no column '" + name + "'", {},
              suggest_closest(name, names));
}

}  // namespace

DagWalk::DagWalk(const proto::DagFile& file, const FunctionRegistry& functions, const Resources& resources)
    : file_(file),
      host_{functions},
      resources_(resources),
      outline_(outline_of(file)),
      graph_(graph_of(outline_)),
      outputs_(file.vertex_size()) {}

void DagWalk::run(const Visit& visit) {
  for (const std::size_t vertex : graph_.order()) walk_vertex(static_cast<int>(vertex), visit);
}

void DagWalk::walk_vertex(int index, const Visit& visit) {
  const auto& vertex = file_.vertex(index);
  Counters counters;
  VertexContext vertex_context{.name = vertex.name(), .resources = resources_, .counters = counters};
  std::map<std::string, Schema> edge_schemas;
  for (const std::size_t input : graph_.vertex(index).inputs) {
    const auto& edge = file_.edge(input);
    vertex_context.inputs.push_back({edge.from(), edge.kind() == proto::BROADCAST});
    edge_schemas[edge.from()] = output(graph_.edge(input).from);
  }
  for (const std::size_t edge : graph_.vertex(index).outputs) {
    vertex_context.outputs.push_back(file_.edge(edge).to());
  }

  Rows& rows = outputs_[index] = {};
  for (int position = 0; position < vertex.step_size(); ++position) {
    const StageContext context{std::move(rows.schema), edge_schemas, vertex_context, host_};
    const StepSite site{vertex.step(position), index, position, context, rows.partial.get()};
    within({{"vertex", index}, {"step", position}}, [&] {
      visit(site);
      rows = {make_stage(site.step, context)->schema(), partial_after(site, rows)};
      if (site.step.has_result()) note_result(context.input);
    });
  }
}

std::shared_ptr<const PartialAggregate> DagWalk::partial_after(const StepSite& site,
                                                               const Rows& input) const {
  const proto::Step& step = site.step;
  if (step.has_read()) return outputs_[graph_.edge(find_edge(step.read().from(0), site.vertex)).from].partial;
  if (step.has_filter() || step.has_sort() || step.has_limit()) return input.partial;
  if (step.aggregate().mode() != proto::Aggregate::PARTIAL) return nullptr;
  return std::make_shared<const PartialAggregate>(step.aggregate(), site.context.input);
}

void DagWalk::note_result(const Schema& schema) {
  if (!result_) result_ = schema;
  if (std::ranges::equal(schema, *result_, {}, &Field::type, &Field::type)) return;
  throw Error(ErrorCode::kType, "this result is " + Type::structure(schema).to_string() +
                                    ", but another is " + Type::structure(*result_).to_string());
}

int DagWalk::find_edge(const std::string& producer, int vertex) const {
  std::vector<std::string> producers;
  for (const std::size_t edge : graph_.vertex(vertex).inputs) {
    if (file_.edge(edge).from() == producer) return static_cast<int>(edge);
    producers.push_back(file_.edge(edge).from());
  }
  throw Error(ErrorCode::kInvalid,
              "no edge leads from '" + producer + "' to '" + file_.vertex(vertex).name() + "'", {},
              suggest_closest(producer, producers));
}

std::vector<std::uint32_t> DagWalk::key_positions(int index) const {
  const auto& edge = file_.edge(index);
  std::vector<std::uint32_t> positions;
  for (int key = 0; key < edge.key_size(); ++key) {
    positions.push_back(within({{"edge", index}, {"key", key}}, [&] {
      return find_key(edge.key(key), output(graph_.edge(index).from), edge.from());
    }));
  }
  return positions;
}

}  // namespace jaldi
