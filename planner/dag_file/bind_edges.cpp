#include "planner/dag_file/bind_edges.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "operators/partition/partitioners.h"
#include "operators/pipeline/extensions.h"
#include "operators/pipeline/pipeline.h"
#include "operators/sort/sort_keys.h"
#include "planner/dag_file/bind.h"

namespace jaldi {
namespace {

using WrittenEdge = proto::DagFile::Edge;

bool reorders(const proto::Step& step) {
  return step.has_sort() || step.has_aggregate() || step.has_window();
}

/// Whether the order in which the vertex's first step yields rows matters.
bool needs_source_order(const proto::DagFile::Vertex& vertex, bool output_is_ordered) {
  for (const proto::Step& step : vertex.step()) {
    if (reorders(step)) return false;
    if (step.has_merge_join() || step.write().ordered()) return true;
  }
  return output_is_ordered;
}

bool reads_in_order(const proto::DagFile::Vertex& consumer, const std::string& producer) {
  return std::ranges::any_of(consumer.step(), [&](const proto::Step& step) {
    return step.merge_join().build() == producer ||
           (step.read().ordered() && std::ranges::count(step.read().from(), producer) > 0);
  });
}

void check_range(const WrittenEdge& edge, const proto::DagFile::Vertex& consumer, std::size_t tasks) {
  const std::size_t boundaries = edge.range().boundary_size();
  if (boundaries > 0 && tasks != boundaries + 1) {
    throw Error(ErrorCode::kInvalid, "these boundaries make " + std::to_string(boundaries + 1) +
                                         " ranges, but '" + edge.to() + "' has " + std::to_string(tasks) +
                                         " tasks");
  }
  const auto& producers = consumer.step(0).read().from();
  if (boundaries == 0 && (producers.size() != 1 || producers[0] != edge.from())) {
    throw Error(ErrorCode::kUnsupported, "an edge with sampled ranges must be the only one of a read step",
                {}, "state the boundaries, or put the producers in a group");
  }
}

void add_sampler(proto::DagFile& file, int index, const DagWalk& walk, const std::string& name) {
  WrittenEdge& edge = *file.mutable_edge(index);
  const Schema& columns = walk.edge_schema(index);
  const std::size_t consumer = walk.graph().edge(index).to;

  proto::DagFile::Vertex& sampler = *file.add_vertex();
  sampler.set_name(name);
  sampler.set_tasks(1);
  sampler.add_step()->mutable_read()->add_from(edge.from());
  proto::NumberRanges& numbering = *sampler.add_step()->mutable_number_ranges();
  *numbering.mutable_key() = edge.sort();
  numbering.set_ranges(walk.graph().vertex(consumer).tasks.fixed);

  WrittenEdge& inward = *file.add_edge();
  inward.set_from(edge.from());
  inward.set_to(name);
  inward.set_kind(proto::SCATTER_GATHER);
  edge.set_from(name);
  edge.clear_range();
  *edge.mutable_partition_by() = to_proto(Expr::column(columns.size(), TypeKind::kInt));

  auto& steps = *file.mutable_vertex(consumer)->mutable_step();
  steps[0].mutable_read()->set_from(0, name);
  proto::Project& without_number = *steps.Add()->mutable_project();
  for (std::uint32_t column = 0; column < columns.size(); ++column) {
    *without_number.add_column() = to_proto(Expr::column(column, columns[column].type));
  }
  std::rotate(steps.pointer_begin() + 1, steps.pointer_end() - 1, steps.pointer_end());
}

}  // namespace

void choose_range_tasks(proto::DagFile& file, std::size_t threads) {
  std::map<std::string, std::size_t> wanted;
  for (const WrittenEdge& edge : file.edge()) {
    if (edge.has_range()) wanted[edge.to()] = is_sampled(edge) ? threads : edge.range().boundary_size() + 1;
  }
  for (auto& vertex : *file.mutable_vertex()) {
    if (vertex.tasks() == 0 && wanted.contains(vertex.name())) vertex.set_tasks(wanted[vertex.name()]);
  }
}

void keep_orders(proto::DagFile& file, const DagWalk& walk) {
  for (const std::size_t index : walk.graph().order() | std::views::reverse) {
    auto& vertex = *file.mutable_vertex(index);
    const bool output_is_ordered =
        std::ranges::any_of(walk.graph().vertex(index).outputs, [&](std::size_t output) {
          const WrittenEdge& edge = file.edge(walk.written_edge(output));
          return edge.sort().empty() &&
                 reads_in_order(file.vertex(walk.graph().edge(output).to), edge.from());
        });
    proto::Step& first = *vertex.mutable_step(0);
    const bool input_is_sorted = std::ranges::any_of(first.read().from(), [&](const std::string& producer) {
      return !file.edge(walk.find_edge(producer, index)).sort().empty();
    });
    proto::Step& last = *vertex.mutable_step()->rbegin();
    if (input_is_sorted && last.has_write()) last.mutable_write()->set_ordered(true);
    if (!input_is_sorted && !needs_source_order(vertex, output_is_ordered)) continue;
    if (first.has_read()) first.mutable_read()->set_ordered(true);
    if (first.has_scan()) first.mutable_scan()->set_ordered(true);
  }
}

void bind_edge(WrittenEdge& edge, int index, const DagWalk& walk) {
  const FunctionRegistry& functions = walk.functions();
  const std::vector<std::uint32_t> keys = walk.key_positions(index);
  within({{"edge", index}}, [&] {
    for_each_expression(edge, index, walk, [&](proto::Expression& expression, const ExpressionSlot& slot) {
      expression = bind_expression(expression, slot, functions);
    });
    proto::Edge lowered;
    lower_edge(index, walk, lowered);
    const std::string& payload = lowered.partitioner().payload();
    if (edge.has_partition_by())
      within({{"partition_by"}}, [&] { make_expression_partitioner(functions, payload); });
    within({{"range"}}, [&] {
      if (!edge.has_range()) return;
      const std::size_t consumer = walk.graph().edge(index).to;
      check_range(edge, walk.file().vertex(consumer), walk.graph().vertex(consumer).tasks.fixed);
      make_range_partitioner(functions, payload);
    });
    if (!edge.has_partitioner()) return;
    Schema columns;
    for (const std::uint32_t key : keys) columns.push_back(walk.edge_schema(index)[key]);
    within({{"partitioner"}},
           [&] { extensions_of(functions).check_partitioner(edge.partitioner().name(), payload, columns); });
  });
}

void lower_edge(int index, const DagWalk& walk, proto::Edge& lowered) {
  const WrittenEdge& edge = walk.file().edge(index);
  const Schema& columns = walk.edge_schema(index);
  for (const std::uint32_t key : walk.key_positions(index)) lowered.add_keys(key);
  for (const SortKey& key : column_sort_keys(edge.sort(), columns)) {
    proto::Edge::SortColumn& column = *lowered.add_sort();
    column.set_column(key.column);
    column.set_descending(key.descending);
    column.set_nulls_first(key.nulls_first);
    if (edge.has_range()) lowered.add_keys(key.column);
  }
  if (edge.has_partitioner()) *lowered.mutable_partitioner() = edge.partitioner();
  if (edge.has_hive_bucket())
    lowered.mutable_partitioner()->set_payload(edge.hive_bucket().SerializeAsString());
  if (edge.has_range()) {
    proto::RangePartitioner payload;
    *payload.mutable_key() = edge.sort();
    *payload.mutable_boundary() = edge.range().boundary();
    lowered.mutable_partitioner()->set_payload(payload.SerializeAsString());
  }
  if (edge.has_partition_by()) {
    proto::ExpressionPartitioner payload;
    to_proto(columns, *payload.mutable_column());
    *payload.mutable_task() = edge.partition_by();
    lowered.mutable_partitioner()->set_payload(payload.SerializeAsString());
    for (std::uint32_t column = 0; column < columns.size(); ++column) lowered.add_keys(column);
  }
}

bool is_sampled(const WrittenEdge& edge) { return edge.has_range() && edge.range().boundary().empty(); }

proto::DagFile with_samplers(const proto::DagFile& bound, const FunctionRegistry& functions,
                             const Resources& resources) {
  DagWalk walk(bound, functions, resources);
  walk.run([](const StepSite& /*site*/) {});
  std::set<std::string> names;
  for (const auto& vertex : bound.vertex()) names.insert(vertex.name());
  for (const auto& group : bound.group()) names.insert(group.name());
  proto::DagFile file = bound;
  for (int index = 0; index < bound.edge_size(); ++index) {
    if (!is_sampled(bound.edge(index))) continue;
    std::string name = bound.edge(index).to() + "_ranges";
    while (!names.insert(name).second) name += '_';
    add_sampler(file, index, walk, name);
  }
  return file;
}

}  // namespace jaldi
