#include <algorithm>
#include <cmath>

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "operators/scan/data_files.h"
#include "operators/scan/virtual_columns.h"
#include "planner/compiler/bucket_pruning.h"
#include "planner/compiler/plan_compiler.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

/// The settings that change how files are read. One that is set overrides the table's property.
constexpr std::string_view kReaderSettings[] = {
    settings::kOrcByPosition.name,    settings::kOrcPositionalLevels.name, settings::kOrcCaseSensitive.name,
    settings::kOrcProleptic.name,     settings::kParquetByPosition.name,   settings::kParquetProleptic.name,
    settings::kParquetSkipsZone.name, settings::kParquetOldZoneRules.name, settings::kTimeZone.name};

proto::FileFormat read_format(const std::string& name, FormatProperties properties,
                              const Settings& settings) {
  for (const std::string_view setting : kReaderSettings) {
    if (settings.is_set(setting)) properties[std::string(setting)] = *settings.text(setting);
  }
  proto::FileFormat format;
  format.set_name(name);
  format.mutable_properties()->insert(properties.begin(), properties.end());
  return format;
}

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

void keep_sample(const plan::Scan::SplitSample& sample, FileSystem& files, proto::Scan& step) {
  std::vector<std::uint64_t> sizes;
  std::uint64_t total = 0;
  for (const proto::Scan::Location& location : step.location()) {
    std::uint64_t& size = sizes.emplace_back();
    for (const FileStatus& file : list_table_files(files, location.path())) size += file.size;
    total += size;
  }
  auto wanted = std::max(sample.bytes,
                         static_cast<std::uint64_t>(std::ceil(sample.share * static_cast<double>(total))));
  int kept = 0;
  for (; wanted > 0 && kept < step.location_size(); ++kept) {
    if (wanted < sizes[kept]) step.mutable_location(kept)->set_first_bytes(wanted);
    wanted -= std::min(wanted, sizes[kept]);
  }
  step.mutable_location()->DeleteSubrange(kept, step.location_size() - kept);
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

RowStream compile_scan(const Plan& plan, const ColumnSet& needed, Compilation& compilation) {
  const auto* filter = plan.as<plan::Filter>();
  const plan::Scan& scan = *(filter ? plan.input() : plan).as<plan::Scan>();
  const Table& table = *scan.table;
  RowStream stream = compilation.builder.add_vertex(table.name.empty() ? "files" : table.name);
  proto::Scan& step = *compilation.builder.add_step(stream).mutable_scan();
  step.set_table(table.database.empty() ? table.name : table.database + "." + table.name);
  *step.mutable_format() = read_format(table.format, table.properties, compilation.resources.settings);
  add_locations(scan, *compilation.resources.files, step);
  if (scan.split_sample) keep_sample(*scan.split_sample, *compilation.resources.files, step);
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
  const Expr condition = filter ? rename_columns(filter->condition, positions) : Expr::boolean(true);
  for (const Expr& term : split_and(condition)) *step.add_filter() = to_proto(term);
  if (table.bucketing && compilation.resources.settings.get(settings::kBucketPruning)) {
    if (auto buckets = bucket_filter_of(scan, *table.bucketing, condition))
      *step.mutable_bucket_filter() = *buckets;
  }
  stream.buckets = buckets_of(scan, stream);
  return stream;
}

}  // namespace jaldi
