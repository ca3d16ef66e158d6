#include <algorithm>

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "operators/scan/virtual_columns.h"
#include "planner/compiler/plan_compiler.h"

namespace jaldi {
namespace {

void add_locations(const plan::Scan& scan, FileSystem& files, proto::Scan& step) {
  for (const Partition& partition : scan_locations(scan, files)) {
    proto::Scan::Location& location = *step.add_location();
    location.set_path(partition.location);
    for (std::size_t i = 0; i < partition.values.size(); ++i) {
      *location.add_partition_value() =
          to_proto(Expr::literal(partition.values[i], scan.table->partition_columns[i].type));
    }
  }
}

std::optional<StreamBuckets> buckets_of(const plan::Scan& scan, const RowStream& stream) {
  if (!scan.table->bucketing) return std::nullopt;
  StreamBuckets buckets{&scan};
  for (const std::string& name : scan.table->bucketing->columns) {
    const auto found = std::ranges::find(stream.columns, name, &StreamColumn::name);
    if (found == stream.columns.end()) return std::nullopt;
    buckets.columns.push_back(found->id);
  }
  for (const Bucketing::SortColumn& column : scan.table->bucketing->sorted_by) {
    const auto found = std::ranges::find(stream.columns, column.name, &StreamColumn::name);
    if (found == stream.columns.end()) break;
    buckets.sorted_by.push_back(found->id);
  }
  return buckets;
}

}  // namespace

proto::FileFormat file_format_of(const Table& table) {
  proto::FileFormat format;
  format.set_name(table.format);
  format.mutable_properties()->insert(table.properties.begin(), table.properties.end());
  return format;
}

RowStream compile_scan(const Plan& plan, const ColumnSet& needed, Compilation& compilation) {
  const auto* filter = plan.as<plan::Filter>();
  const plan::Scan& scan = *(filter ? plan.input() : plan).as<plan::Scan>();
  const Table& table = *scan.table;
  RowStream stream = compilation.builder.add_vertex(table.name.empty() ? "files" : table.name);
  proto::Scan& step = *compilation.builder.add_step(stream).mutable_scan();
  step.set_table(table.database.empty() ? table.name : table.database + "." + table.name);
  *step.mutable_format() = file_format_of(table);
  add_locations(scan, *compilation.resources.files, step);
  to_proto(table.columns, *step.mutable_column());
  to_proto(table.partition_columns, *step.mutable_partition_column());

  proto::Scan::Selection& selection = *step.mutable_select();
  const Schema fields = all_scan_columns(table.columns, table.partition_columns, true);
  const std::size_t first_virtual = table.columns.size() + table.partition_columns.size();
  const ColumnSet tested = filter ? used_columns(plan.node()) : ColumnSet();
  ColumnMap positions;
  for (const auto& [id, position] : scan.columns) {
    positions[id] = static_cast<ColumnId>(position);
    if (position >= first_virtual && (needed.contains(id) || tested.contains(id)))
      step.set_virtual_columns(true);
    if (!needed.contains(id)) continue;
    const std::string& name = fields[position].name;
    selection.add_column(name);
    stream.columns.push_back({id, name, {{stream.vertex, &scan, position, name}}});
  }
  for (const Expr& term : filter ? split_and(filter->condition) : std::vector<Expr>()) {
    *step.add_filter() = to_proto(rename_columns(term, positions));
  }
  stream.buckets = buckets_of(scan, stream);
  return stream;
}

}  // namespace jaldi
