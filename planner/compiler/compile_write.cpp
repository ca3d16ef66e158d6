#include <algorithm>

#include "planner/compiler/plan_compiler.h"
#include "planner/compiler/write_properties.h"

namespace jaldi {
namespace {

ColumnId stored_column(const RowStream& stream, const Table& table, const std::string& name) {
  return stream.columns.at(std::ranges::find(table.columns, name, &Field::name) - table.columns.begin()).id;
}

RowStream scatter_to_buckets(const RowStream& stream, const Table& table, Compilation& compilation) {
  const Bucketing& bucketing = *table.bucketing;
  ColumnIds keys;
  for (const std::string& name : bucketing.columns) keys.push_back(stored_column(stream, table, name));
  RowStream buckets = compilation.builder.scatter(stream, "buckets", keys, bucketing.buckets);
  auto& routing = *compilation.builder.dag().mutable_edge()->rbegin()->mutable_hive_bucket();
  routing.set_version(bucketing.version);
  routing.set_buckets(bucketing.buckets);
  return buckets;
}

}  // namespace

void write_stream(RowStream stream, const InsertTarget& target, Compilation& compilation) {
  const Table& table = *target.table;
  ColumnIds partition_columns;
  for (const StreamColumn& column : std::span(stream.columns).last(target.dynamic_partition_columns)) {
    partition_columns.push_back(column.id);
  }
  if (table.bucketing) {
    stream = scatter_to_buckets(stream, table, compilation);
    if (!table.bucketing->sorted_by.empty()) {
      std::vector<plan::SortKey> keys;
      for (const ColumnId id : partition_columns) keys.push_back({id});
      // Hive sorts buckets with NULL as the smallest value, whatever hive.default.nulls.last says.
      for (const auto& [name, descending] : table.bucketing->sorted_by) {
        keys.push_back({stored_column(stream, table, name), descending, !descending});
      }
      sort_stream(stream, keys, std::nullopt, compilation);
    }
  } else if (!partition_columns.empty() && !stream.is_sorted) {
    stream =
        compilation.builder.scatter(stream, "partitions", partition_columns, compilation.shuffle_tasks());
  } else if (compilation.shuffle_tasks() == 0) {
    // The engine's many small tasks would each write a file.
    stream = compilation.builder.gather(stream, "write");
  }

  proto::Write& step = *compilation.builder.add_step(stream).mutable_write();
  step.set_table(table.database + "." + table.name);
  step.set_path(table.location);
  const FormatProperties properties =
      write_properties(table.format, table.properties, compilation.resources.settings);
  step.mutable_format()->set_name(table.format);
  step.mutable_format()->mutable_properties()->insert(properties.begin(), properties.end());
  step.set_overwrite(target.overwrite);
  step.set_partition_columns(static_cast<std::uint32_t>(partition_columns.size()));
  step.set_static_partition(target.static_partition);
  step.set_buckets(table.bucketing ? table.bucketing->buckets : 0);
  step.set_ordered(stream.is_sorted);
}

}  // namespace jaldi
