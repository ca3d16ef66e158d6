#include "planner/compiler/stream_buckets.h"

#include <algorithm>

#include "runtime/setting_names.h"

namespace jaldi {
namespace {

// A merging scan keeps each file open, with a page of each column. More of them are sorted instead.
constexpr std::size_t kMostMergedFiles = 32;

// For the other types, equal values can land in different buckets: -0.0 and 0.0, or a TIMESTAMP that was
// written in another time zone.
bool equal_values_share_bucket(const Type& type) {
  return type.is_integer() || type.is_text() || type.kind() == TypeKind::kBoolean ||
         type.kind() == TypeKind::kDecimal || type.kind() == TypeKind::kDate;
}

bool are_among(const ColumnIds& wanted, const ColumnIds& keys, const RowStream& stream) {
  return std::ranges::all_of(wanted, [&](ColumnId id) {
    return std::ranges::any_of(keys, [&](ColumnId key) { return stream.column(key).equals(id); });
  });
}

// With the vertices that feed it task by task.
void regroup(proto::DagFile& dag, const std::string& name, std::uint32_t tasks) {
  std::ranges::find(*dag.mutable_vertex(), name, &proto::DagFile::Vertex::name)->set_tasks(tasks);
  for (const auto& edge : dag.edge()) {
    if (edge.to() == name && edge.kind() == proto::ONE_TO_ONE) regroup(dag, edge.from(), tasks);
  }
}

// A hash join does not, since it may spill.
bool keeps_file_order(const proto::Step& step) {
  using proto::HashJoin;
  const HashJoin::Type type = step.merge_join().type();
  return step.has_scan() || step.has_filter() || step.has_project() || step.has_explode() ||
         (step.has_merge_join() && type != HashJoin::BUILD_OUTER && type != HashJoin::FULL_OUTER &&
          type != HashJoin::BUILD_SEMI && type != HashJoin::BUILD_ANTI);
}

bool awaits_all_input(const proto::Step& step) {
  return step.has_sort() || (step.has_aggregate() && step.aggregate().mode() != proto::Aggregate::PARTIAL);
}

}  // namespace

bool is_partitioned_by(RowStream& stream, const ColumnIds& keys, Compilation& compilation) {
  if (!stream.has_many_tasks && stream.buckets && !compilation.may_stop_early &&
      compilation.resources.settings.get(settings::kGroupByBuckets) &&
      are_among(stream.buckets->columns, keys, stream) && has_usable_buckets(stream, compilation)) {
    split_by_buckets(stream, most_bucket_tasks(stream, compilation), compilation);
  }
  return stream.has_many_tasks && !stream.hashed_by.empty() && are_among(stream.hashed_by, keys, stream);
}

bool has_usable_buckets(const RowStream& stream, Compilation& compilation) {
  if (!stream.buckets || !compilation.resources.settings.get(settings::kTrustBuckets)) return false;
  const auto hashes_well = [&](ColumnId id) {
    return equal_values_share_bucket(compilation.columns.type(id));
  };
  return !stream.buckets->scan->table->files_predate_bucketing &&
         std::ranges::all_of(stream.buckets->columns, hashes_well) &&
         !compilation.estimator.files_of(*stream.buckets->scan).files_by_bucket().empty();
}

std::uint32_t most_bucket_tasks(const RowStream& stream, Compilation& compilation) {
  return stream.has_many_tasks ? compilation.builder.vertex(stream).tasks()
                               : stream.buckets->scan->table->bucketing->buckets;
}

void split_by_buckets(RowStream& stream, std::uint32_t tasks, Compilation& compilation) {
  auto& vertex = compilation.builder.vertex(stream);
  regroup(compilation.builder.dag(), vertex.name(), tasks);
  if (std::exchange(stream.has_many_tasks, true)) return;
  const Bucketing& bucketing = *stream.buckets->scan->table->bucketing;
  proto::Scan& scan = *vertex.mutable_step(0)->mutable_scan();
  scan.set_buckets(bucketing.buckets);
  scan.set_bucket_version(bucketing.version);
  scan.mutable_bucket_column()->Assign(bucketing.columns.begin(), bucketing.columns.end());
  stream.hashed_by = stream.buckets->columns;
  compilation.trusts_buckets = true;
}

std::optional<std::size_t> sorted_files_of_task(const RowStream& stream, std::uint32_t tasks,
                                                Compilation& compilation) {
  if (!std::ranges::all_of(compilation.builder.vertex(stream).step(), keeps_file_order)) return std::nullopt;
  const std::vector<std::size_t>& by_bucket =
      compilation.estimator.files_of(*stream.buckets->scan).files_by_bucket();
  std::vector<std::size_t> by_task(tasks);
  for (std::size_t bucket = 0; bucket < by_bucket.size(); ++bucket)
    by_task[bucket % tasks] += by_bucket[bucket];
  return std::ranges::max(by_task);
}

void order_buckets(RowStream& stream, const ColumnIds& keys, Compilation& compilation) {
  auto& vertex = compilation.builder.vertex(stream);
  const auto& sorted_by = stream.buckets->scan->table->bucketing->sorted_by;
  if (sorted_files_of_task(stream, vertex.tasks(), compilation).value_or(SIZE_MAX) > kMostMergedFiles) {
    std::vector<plan::SortKey> order;
    for (std::size_t i = 0; i < keys.size(); ++i)
      order.push_back({keys[i], sorted_by[i].descending, !sorted_by[i].descending});
    return sort_stream(stream, order, std::nullopt, compilation);
  }
  proto::Scan& scan = *vertex.mutable_step(0)->mutable_scan();
  for (std::size_t i = scan.sorted_by_size(); i < keys.size(); ++i) {
    proto::Scan::SortColumn& column = *scan.add_sorted_by();
    column.set_name(sorted_by[i].name);
    column.set_descending(sorted_by[i].descending);
  }
}

bool may_stop_early(const Plan& plan) {
  if (plan.as<plan::Limit>()) {
    const Plan* input = &plan.input();
    while (input->as<plan::Project>()) input = &input->input();
    if (!input->as<plan::Sort>()) return true;
  }
  // An EXISTS that is not correlated needs only one row.
  const auto* join = plan.as<plan::Join>();
  if (join && !plan::yields_right_columns(join->type) && !join->in_comparison &&
      columns_of(join->condition).empty()) {
    return true;
  }
  return std::ranges::any_of(plan.inputs(), may_stop_early);
}

RowStream after_all_checks(const RowStream& stream, Compilation& compilation) {
  RowStream held = compilation.builder.scatter(stream, "checked", {}, 1);
  compilation.builder.dag().mutable_edge()->rbegin()->set_persisted(true);
  return held;
}

RowStream checked(const RowStream& stream, Compilation& compilation) {
  if (!compilation.trusts_buckets || compilation.may_stop_early) return stream;
  const auto& vertex = compilation.builder.vertex(stream);
  const auto feeds_by_task = [&](const auto& edge) {
    return edge.to() == vertex.name() && edge.kind() == proto::ONE_TO_ONE;
  };
  const bool runs_by_bucket = vertex.step(0).scan().buckets() > 0 ||
                              std::ranges::any_of(compilation.builder.dag().edge(), feeds_by_task);
  if (!runs_by_bucket && std::ranges::any_of(vertex.step(), awaits_all_input)) return stream;
  RowStream held = after_all_checks(stream, compilation);
  compilation.builder.vertex(held).mutable_step(0)->mutable_read()->set_ordered(stream.is_sorted);
  return held;
}

}  // namespace jaldi
