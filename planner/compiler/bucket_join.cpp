#include "planner/compiler/bucket_join.h"

#include <algorithm>

namespace jaldi {
namespace {

// For the other types, equal values can land in different buckets: -0.0 and 0.0, or a TIMESTAMP that was
// written in another time zone.
bool equal_values_share_bucket(const Type& type) {
  return type.is_integer() || type.is_text() || type.kind() == TypeKind::kBoolean ||
         type.kind() == TypeKind::kDecimal || type.kind() == TypeKind::kDate;
}

const Bucketing& bucketing_of(const RowStream& stream) { return *stream.buckets->scan->table->bucketing; }

bool has_usable_buckets(const RowStream& stream, Compilation& compilation) {
  return stream.buckets &&
         compilation.estimator.files_of(*stream.buckets->scan).has_bucket_names(bucketing_of(stream).buckets);
}

// An earlier join may have fixed it.
std::uint32_t task_count(const RowStream& stream, Compilation& compilation) {
  return stream.has_many_tasks ? compilation.builder.vertex(stream).tasks() : bucketing_of(stream).buckets;
}

bool can_run_as(const RowStream& stream, std::uint32_t tasks, Compilation& compilation) {
  const std::uint32_t own = task_count(stream, compilation);
  return stream.has_many_tasks ? own == tasks : own % tasks == 0;
}

bool is_bucketed_alike(const JoinInput& probe, const JoinInput& build, const BucketJoin& join,
                       Compilation& compilation) {
  const auto is_key = [&](ColumnId id, std::size_t key) {
    return build.keys[key] == compilation.columns.reference(id);
  };
  return has_usable_buckets(build.stream, compilation) &&
         bucketing_of(build.stream).version == bucketing_of(probe.stream).version &&
         std::ranges::equal(build.stream.buckets->columns, join.keys, is_key);
}

void split_by_buckets(RowStream& stream, std::uint32_t tasks, Compilation& compilation) {
  const Bucketing& bucketing = bucketing_of(stream);
  auto& vertex = compilation.builder.vertex(stream);
  vertex.set_tasks(tasks);
  proto::Scan& scan = *vertex.mutable_step(0)->mutable_scan();
  scan.set_buckets(bucketing.buckets);
  scan.set_bucket_version(bucketing.version);
  scan.mutable_bucket_column()->Assign(bucketing.columns.begin(), bucketing.columns.end());
  stream.has_many_tasks = true;
  stream.hashed_by = stream.buckets->columns;
}

}  // namespace

std::optional<BucketJoin> find_bucket_join(const JoinInput& probe, const JoinInput& build,
                                           std::size_t key_count, Compilation& compilation) {
  if (!has_usable_buckets(probe.stream, compilation)) return std::nullopt;
  BucketJoin join{.tasks = task_count(probe.stream, compilation)};
  for (const ColumnId id : probe.stream.buckets->columns) {
    const std::size_t key =
        std::ranges::find(probe.keys, compilation.columns.reference(id)) - probe.keys.begin();
    if (key >= key_count || !equal_values_share_bucket(compilation.columns.type(id))) return std::nullopt;
    join.keys.push_back(key);
  }
  if (is_bucketed_alike(probe, build, join, compilation)) {
    const std::uint32_t fewer = std::min(join.tasks, task_count(build.stream, compilation));
    join.is_one_to_one =
        can_run_as(probe.stream, fewer, compilation) && can_run_as(build.stream, fewer, compilation);
    if (join.is_one_to_one) join.tasks = fewer;
  }
  return join;
}

void connect_buckets(const BucketJoin& join, JoinInput& probe, JoinInput& build, Compilation& compilation) {
  split_by_buckets(probe.stream, join.tasks, compilation);
  if (join.is_one_to_one) {
    split_by_buckets(build.stream, join.tasks, compilation);
    compilation.builder.connect(build.stream, probe.stream, proto::ONE_TO_ONE);
    return;
  }
  ColumnIds keys;
  for (const std::size_t key : join.keys) keys.push_back(build.keys[key].column_id());
  auto& routing = *compilation.builder.connect(build.stream, probe.stream, proto::SCATTER_GATHER, keys)
                       .mutable_hive_bucket();
  routing.set_version(bucketing_of(probe.stream).version);
  routing.set_buckets(bucketing_of(probe.stream).buckets);
}

}  // namespace jaldi
