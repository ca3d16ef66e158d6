#include <algorithm>
#include <cmath>

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "operators/scan/data_files.h"
#include "operators/scan/virtual_columns.h"
#include "planner/compiler/bucket_pruning.h"
#include "planner/compiler/plan_compiler.h"
#include "planner/optimizer/predicates.h"
#include "planner/plan/rewrite.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

/// The settings that change how files are read. One that is set overrides the table's property.
constexpr std::string_view kReaderSettings[] = {
    settings::kOrcByPosition.name,    settings::kOrcPositionalLevels.name, settings::kOrcCaseSensitive.name,
    settings::kOrcProleptic.name,     settings::kParquetByPosition.name,   settings::kParquetProleptic.name,
    settings::kParquetSkipsZone.name, settings::kParquetOldZoneRules.name, settings::kTimeZone.name,
    settings::kExtendedBooleans.name, settings::kRecordDelimiter.name,     settings::kAvroProleptic.name,
    settings::kAvroSkipsZone.name};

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

/// The message is a Storage or the Scan itself, and `layout` the table as its files were written.
template <typename Message>
void describe_storage(const plan::Scan& scan, const Table& layout, const Expr& condition,
                      const Settings& settings, Message& message) {
  *message.mutable_format() = read_format(layout.format, layout.properties, settings);
  // ORC's own rules take its files to the table's columns.
  to_proto(layout.format == "orc" ? scan.table->columns : layout.columns, *message.mutable_column());
  if (!layout.bucketing || !settings.get(settings::kBucketPruning)) return;
  if (auto filter = bucket_filter_of(scan, *layout.bucketing, condition))
    *message.mutable_bucket_filter() = *filter;
}

void add_locations(const plan::Scan& scan, const Expr& condition, const Resources& resources,
                   proto::Scan& step) {
  std::map<std::shared_ptr<const Table>, std::string> storages{{nullptr, ""}};
  for (const Partition& partition : scan_locations(scan, *resources.files)) {
    const auto [storage, is_new] =
        storages.try_emplace(partition.layout, "layout " + std::to_string(storages.size()));
    if (is_new) {
      proto::Scan::Storage& message = *step.add_storage();
      message.set_name(storage->second);
      describe_storage(scan, *partition.layout, condition, resources.settings, message);
    }
    proto::Scan::Location& location = *step.add_location();
    location.set_path(partition.location);
    location.set_storage(storage->second);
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
  const auto is_bucketed_otherwise = [&](const Partition& partition) {
    return partition.layout && partition.layout->bucketing != scan.table->bucketing;
  };
  if (!scan.table->bucketing ||
      (scan.partitions && std::ranges::any_of(*scan.partitions, is_bucketed_otherwise)))
    return std::nullopt;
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

// An OR over several columns has them all decoded, so what it implies for one alone is worth testing first.
Expr with_implied_tests(const Plan& filter, Estimator& estimator) {
  constexpr double kMostPassing = 0.5;
  const std::vector<Expr> given = split_and(filter.as<plan::Filter>()->condition);
  std::vector<Expr> terms = given;
  for (const Expr& term : given) {
    const ColumnSet columns = columns_of(term);
    for (const ColumnId id : columns.size() > 1 ? columns : ColumnSet()) {
      const std::optional<Expr> test = implied_condition(term, {id});
      if (test && std::ranges::count(terms, *test) == 0 &&
          estimator.rows(with_filter(filter.input(), {*test})) <=
              kMostPassing * estimator.rows(filter.input())) {
        terms.push_back(*test);
      }
    }
  }
  return make_and(std::move(terms));
}

}  // namespace

RowStream compile_scan(const Plan& plan, const ColumnSet& needed, Compilation& compilation) {
  const auto* filter = plan.as<plan::Filter>();
  const plan::Scan& scan = *(filter ? plan.input() : plan).as<plan::Scan>();
  const Table& table = *scan.table;
  RowStream stream = compilation.builder.add_vertex(table.name.empty() ? "files" : table.name);
  proto::Scan& step = *compilation.builder.add_step(stream).mutable_scan();
  step.set_table(table.database.empty() ? table.name : table.database + "." + table.name);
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
  const Expr condition = filter ? rename_columns(with_implied_tests(plan, compilation.estimator), positions)
                                : Expr::boolean(true);
  for (const Expr& term : split_and(condition)) *step.add_filter() = to_proto(term);
  describe_storage(scan, table, condition, compilation.resources.settings, step);
  add_locations(scan, condition, compilation.resources, step);
  if (scan.split_sample) keep_sample(*scan.split_sample, *compilation.resources.files, step);
  stream.buckets = buckets_of(scan, stream);
  return stream;
}

}  // namespace jaldi
