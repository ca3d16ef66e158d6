#include <algorithm>

#include "planner/compiler/plan_compiler.h"
#include "planner/compiler/sorted_ranges.h"
#include "planner/compiler/write_properties.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

const StreamColumn& stored_column(const RowStream& stream, const Table& table, const std::string& name) {
  return stream.columns.at(std::ranges::find(table.columns, name, &Field::name) - table.columns.begin());
}

RowStream scatter_to_buckets(const RowStream& stream, const Table& table, Compilation& compilation) {
  const Bucketing& bucketing = *table.bucketing;
  ColumnIds keys;
  for (const std::string& name : bucketing.columns) keys.push_back(stored_column(stream, table, name).id);
  RowStream buckets = compilation.builder.scatter(stream, "buckets", keys, bucketing.buckets);
  auto& routing = *compilation.builder.dag().mutable_edge()->rbegin()->mutable_hive_bucket();
  routing.set_version(bucketing.version);
  routing.set_buckets(bucketing.buckets);
  return buckets;
}

RowStream sort_buckets(RowStream stream, const Table& table, Compilation& compilation) {
  stream = scatter_to_buckets(stream, table, compilation);
  std::vector<plan::SortKey> keys;
  // Hive sorts buckets with NULL as the smallest value, whatever hive.default.nulls.last says.
  for (const auto& [name, descending] : table.bucketing->sorted_by) {
    keys.push_back({stored_column(stream, table, name).id, descending, !descending});
  }
  sort_stream(stream, keys, std::nullopt, compilation);
  return stream;
}

/// Scripts fix the number of reducers to get that many files, unless they also ask for files to be merged.
bool wants_file_for_each_task(const RowStream& stream, Compilation& compilation) {
  const Settings& settings = compilation.resources.settings;
  if (stream.is_sorted) return true;
  if (settings.get(settings::kMergeFiles) || settings.get(settings::kMergeReducerFiles)) return false;
  return stream.is_distributed || (stream.has_many_tasks && compilation.shuffle_tasks() > 0);
}

}  // namespace

void write_stream(RowStream stream, const InsertTarget& target, Compilation& compilation) {
  const Table& table = *target.table;
  const bool sorts_buckets = table.bucketing && !table.bucketing->sorted_by.empty();
  if (sorts_buckets) stream = sort_buckets(std::move(stream), table, compilation);
  // Whoever exports sorted rows to a folder expects one file.
  if (!table.bucketing && !table.database.empty())
    stream = spread_sorted_ranges(std::move(stream), compilation);

  proto::Write& step = *compilation.builder.add_step(stream).mutable_write();
  step.set_table(table.full_name());
  step.set_path(table.location);
  const FormatProperties properties =
      write_properties(table.format, table.properties, compilation.resources.settings);
  step.mutable_format()->set_name(table.format);
  step.mutable_format()->mutable_properties()->insert(properties.begin(), properties.end());
  step.set_overwrite(target.overwrite);
  step.set_partition_columns(static_cast<std::uint32_t>(target.dynamic_partition_columns));
  step.set_static_partition(target.static_partition);
  step.set_buckets(table.bucketing ? table.bucketing->buckets : 0);
  if (table.bucketing && !sorts_buckets) {
    for (const std::string& name : table.bucketing->columns)
      step.add_bucket_column(stored_column(stream, table, name).name);
    step.set_bucket_version(table.bucketing->version);
  } else {
    step.set_ordered(wants_file_for_each_task(stream, compilation));
  }
}

}  // namespace jaldi
