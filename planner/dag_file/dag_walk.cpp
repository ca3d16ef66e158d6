#include "planner/dag_file/dag_walk.h"

#include <algorithm>

#include "operators/pipeline/pipeline.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

std::uint32_t find_key(const std::string& name, const Schema& schema, const std::string& producer) {
  const auto is_named = [&](const Field& field) { return equals_ignoring_case(field.name, name); };
  const auto matches = std::ranges::count_if(schema, is_named);
  if (matches == 1) return std::ranges::find_if(schema, is_named) - schema.begin();
  if (matches > 1) {
    throw Error(ErrorCode::kInvalid, "'" + producer + "' yields several columns named '" + name + "'");
  }
  std::vector<std::string> names;
  for (const Field& field : schema) names.push_back(field.name);
  throw Error(
      ErrorCode::kUnknownName, "'" + producer + "' yields no column '" + name + "'", {},
      name.find(',') == std::string::npos ? suggest_closest(name, names) : "list several as [\"a\", \"b\"]");
}

}  // namespace

const proto::HashJoin* join_of(const proto::Step& step) {
  if (step.has_merge_join()) return &step.merge_join();
  return step.has_hash_join() ? &step.hash_join() : nullptr;
}

std::string operator_name(const proto::Step& step) {
  return std::string(proto::Step::descriptor()->FindFieldByNumber(step.operator_case())->name());
}

DagWalk::DagWalk(const proto::DagFile& file, const FunctionRegistry& functions, const Resources& resources)
    : file_(file), host_{functions}, resources_(resources), outline_(file), outputs_(file.vertex_size()) {}

void DagWalk::run(const Visit& visit) {
  for (const std::size_t vertex : graph().order()) walk_vertex(static_cast<int>(vertex), visit);
}

void DagWalk::walk_vertex(int index, const Visit& visit) {
  const auto& vertex = file_.vertex(index);
  Counters counters;
  VertexContext vertex_context{.name = vertex.name(), .resources = resources_, .counters = counters};
  std::map<std::string, Schema> edge_schemas;
  for (const std::size_t input : graph().vertex(index).inputs) {
    if (std::cmp_greater_equal(input, file_.edge_size())) {
      check_member(input);
      continue;
    }
    const auto& edge = file_.edge(input);
    vertex_context.inputs.push_back({edge.from(), edge.kind() == proto::BROADCAST});
    edge_schemas[edge.from()] = output(graph().edge(input).from);
  }
  for (const std::size_t edge : graph().vertex(index).outputs) {
    vertex_context.outputs.push_back(outline().edges(edge).to());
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
  if (step.has_read())
    return outputs_[graph().edge(find_edge(step.read().from(0), site.vertex)).from].partial;
  if (step.has_filter() || step.has_sort() || step.has_limit()) return input.partial;
  if (step.aggregate().mode() != proto::Aggregate::PARTIAL) return nullptr;
  return std::make_shared<const PartialAggregate>(step.aggregate(), site.context.input);
}

void DagWalk::check_member(std::size_t edge) const {
  const int written = written_edge(edge);
  const Schema& first = edge_schema(written);
  const Schema& other = output(graph().edge(edge).from);
  if (std::ranges::equal(first, other, {}, &Field::type, &Field::type)) return;
  const Error error(ErrorCode::kType,
                    "in group '" + file_.edge(written).from() + "', '" + outline().edges(edge).from() +
                        "' yields " + Type::structure(other).to_string() + ", but '" +
                        outline().edges(written).from() + "' yields " + Type::structure(first).to_string());
  throw FieldError(error, {{"edge", written}, {"from"}});
}

void DagWalk::note_result(const Schema& schema) {
  if (!result_) result_ = schema;
  if (std::ranges::equal(schema, *result_, {}, &Field::type, &Field::type)) return;
  throw Error(ErrorCode::kType, "this result is " + Type::structure(schema).to_string() +
                                    ", but another is " + Type::structure(*result_).to_string());
}

int DagWalk::find_edge(const std::string& producer, int vertex) const {
  std::vector<std::string> producers;
  for (const std::size_t edge : graph().vertex(vertex).inputs) {
    const std::string& from = file_.edge(written_edge(edge)).from();
    if (from == producer) return written_edge(edge);
    producers.push_back(from);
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
      return find_key(edge.key(key), output(graph().edge(index).from), edge.from());
    }));
  }
  return positions;
}

}  // namespace jaldi
