#include "operators/scan/scan_plan.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "operators/pipeline/stage.h"
#include "operators/scan/virtual_columns.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::int64_t kLongestTextSplit = 4 << 20;

class ColumnFinder {
 public:
  explicit ColumnFinder(const Schema& columns) {
    for (const Field& field : columns) {
      positions_.emplace(to_lower(field.name), names_.size());
      names_.push_back(field.name);
    }
  }

  [[nodiscard]] std::size_t find(const std::string& name) const {
    const auto found = positions_.find(to_lower(name));
    if (found != positions_.end()) return found->second;
    throw Error(ErrorCode::kUnknownName, "the scan has no column '" + name + "'", {},
                suggest_closest(name, names_));
  }

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t> positions_;
};

ScanPlan::Location read_location(const proto::Scan::Location& message, const Schema& partition_columns,
                                 const FunctionRegistry& functions) {
  if (message.partition_value_size() != std::ssize(partition_columns)) {
    throw Error(ErrorCode::kInvalid, "the location '" + message.path() +
                                         "' needs one value for each of the " +
                                         std::to_string(partition_columns.size()) + " partition columns");
  }
  ScanPlan::Location location{.path = message.path()};
  if (message.first_bytes() > 0) location.first_bytes = message.first_bytes();
  for (const Field& column : partition_columns) {
    const auto& given = message.partition_value(static_cast<int>(location.partition_values.size()));
    const Expr value = fold_constants(make_cast(from_proto(given, {}, functions), column.type));
    if (!value.is_literal()) {
      throw Error(ErrorCode::kInvalid, "the value of '" + column.name + "' for the location '" +
                                           message.path() + "' is not a constant");
    }
    location.partition_values.push_back(value.value());
  }
  return location;
}

std::vector<std::size_t> columns_of(const Expr& expr) {
  std::set<std::size_t> columns;
  for_each_column(expr, [&](const Expr& column) { columns.insert(column.column_id()); });
  return {columns.begin(), columns.end()};
}

void group_filters(const proto::Scan& step, const FunctionRegistry& functions, ScanPlan& plan) {
  std::vector<Expr> partition_terms;
  std::map<std::vector<std::size_t>, std::vector<Expr>> terms_by_columns;
  for (const proto::Expression& message : step.filter()) {
    const Expr condition = from_proto(message, plan.columns, functions);
    if (condition.type().kind() != TypeKind::kBoolean) {
      throw Error(ErrorCode::kType, "a scan's filter must be boolean, not " + condition.type().to_string());
    }
    for (const Expr& term : split_and(condition)) {
      const std::vector<std::size_t> columns = columns_of(term);
      const bool reads_files =
          !std::ranges::all_of(columns, [&](std::size_t c) { return plan.is_partition_column(c); });
      (reads_files || !term.is_deterministic() ? terms_by_columns[columns] : partition_terms).push_back(term);
    }
  }
  plan.partition_filter = make_and(std::move(partition_terms));
  for (auto& [columns, terms] : terms_by_columns)
    plan.filters.push_back({make_and(std::move(terms)), columns});
}

ScanPlan::KeyFilter read_key_filter(const proto::Scan::KeyFilter& message, std::size_t column,
                                    const Type& type, const StageContext& context) {
  const Expr key = from_proto(message.key(), context.edge_schema(message.from()), context.host.functions);
  if (key.type() != type) {
    throw Error(ErrorCode::kType, "the keys from '" + message.from() + "' are " + key.type().to_string() +
                                      ", but the column '" + message.column() + "' is " + type.to_string());
  }
  return {message.from(), context.is_broadcast(message.from()), key, column};
}

std::vector<std::size_t> file_columns_in_use(const ScanPlan& plan) {
  std::set<std::size_t> used(plan.outputs.begin(), plan.outputs.end());
  for (const auto& filter : plan.filters) used.insert(filter.columns.begin(), filter.columns.end());
  for (const auto& filter : plan.key_filters) used.insert(filter.column);
  return {used.begin(), used.lower_bound(plan.file_schema.size())};
}

void size_groups(const Settings& values, ScanPlan& plan) {
  const std::int64_t largest = values.get(settings::kMaxSplitGroup);
  plan.small_file_bytes = std::min(values.get(settings::kMinSplitGroup), largest);
  plan.group_bytes =
      values.get(settings::kInputFormat).find("Combine") == std::string::npos ? 0 : plan.small_file_bytes;
  if (largest >= kLongestTextSplit) return;
  for (ScanPlan::Storage& storage : plan.storages)
    storage.properties.emplace("jaldi.text.split.bytes", std::to_string(largest));
}

BucketFilter read_bucket_filter(const proto::Scan::BucketFilter& message, const Schema& columns) {
  BucketFilter filter{.buckets = message.buckets(), .wanted = {message.keep().begin(), message.keep().end()}};
  if (message.version() == 1) filter.version = BucketingVersion::kJavaHash;
  const ColumnFinder finder(columns);
  for (const std::string& name : message.column()) filter.columns.push_back(finder.find(name));
  if (std::set(filter.columns.begin(), filter.columns.end()).size() <
          std::max<std::size_t>(filter.columns.size(), 1) ||
      filter.buckets == 0 || message.version() > 2 ||
      filter.wanted.lower_bound(filter.buckets) != filter.wanted.end()) {
    throw Error(ErrorCode::kInvalid,
                "a bucket_filter needs distinct columns, a version of 1 or 2, and more buckets than any that "
                "it keeps");
  }
  return filter;
}

/// The message is a Storage, or the Scan itself.
template <typename Message>
ScanPlan::Storage read_storage(const Message& message, const Schema& scan_columns,
                               const FunctionRegistry& functions) {
  const proto::FileFormat& format = message.format();
  ScanPlan::Storage storage{&functions.format(format.name()),
                            {format.properties().begin(), format.properties().end()},
                            message.column().empty() ? scan_columns : from_proto(message.column())};
  if (message.has_bucket_filter())
    storage.bucket_filter = read_bucket_filter(message.bucket_filter(), scan_columns);
  return storage;
}

void read_locations(const proto::Scan& step, const Schema& partition_columns,
                    const FunctionRegistry& functions, ScanPlan& plan) {
  std::map<std::string, std::size_t> storages{{"", 0}};
  plan.storages.push_back(read_storage(step, plan.file_schema, functions));
  for (const proto::Scan::Storage& storage : step.storage()) {
    if (!storages.emplace(storage.name(), plan.storages.size()).second)
      throw Error(ErrorCode::kInvalid, "each storage of a scan needs a name of its own");
    plan.storages.push_back(read_storage(storage, plan.file_schema, functions));
  }
  for (const proto::Scan::Location& location : step.location()) {
    const auto storage = storages.find(location.storage());
    if (storage == storages.end())
      throw Error(ErrorCode::kUnknownName, "the scan has no storage '" + location.storage() + "'");
    plan.locations.emplace_back(read_location(location, partition_columns, functions)).storage =
        storage->second;
  }
}

}  // namespace

ScanPlan::ScanPlan(const proto::Scan& step, const StageContext& context)
    : file_schema(from_proto(step.column())),
      is_ordered(step.ordered() || !step.sorted_by().empty()),
      buckets(step.buckets()),
      bucket_version(step.bucket_version()) {
  const Schema partition_columns = from_proto(step.partition_column());
  columns = all_scan_columns(file_schema, partition_columns, step.virtual_columns());
  first_virtual_column = file_schema.size() + partition_columns.size();
  read_locations(step, partition_columns, context.host.functions, *this);
  size_groups(context.vertex.resources.settings, *this);
  group_filters(step, context.host.functions, *this);

  const ColumnFinder finder(columns);
  for (const auto& filter : step.key_filter()) {
    const std::size_t column = finder.find(filter.column());
    key_filters.push_back(read_key_filter(filter, column, columns[column].type, context));
  }
  for (const std::string& name : step.select().column()) outputs.push_back(finder.find(name));
  for (std::size_t column = 0; !step.has_select() && column < columns.size(); ++column)
    outputs.push_back(column);
  for (const std::size_t column : outputs) output_schema.push_back(columns[column]);
  read_columns = file_columns_in_use(*this);

  const ColumnFinder yielded(output_schema);
  for (const auto& key : step.sorted_by()) {
    const std::size_t column = yielded.find(key.name());
    sorted_by.push_back({column, output_schema[column].type, key.descending(), !key.descending()});
  }
  if (step.bucket_column().empty()) return;
  if (buckets == 0 || (bucket_version != 1 && bucket_version != 2)) {
    throw Error(ErrorCode::kInvalid, "bucket_column needs buckets, and a bucket_version of 1 or 2");
  }
  for (const std::string& name : step.bucket_column()) bucket_columns.push_back(yielded.find(name));
}

Column ScanPlan::partition_column(const Location& location, std::size_t column, std::size_t rows) const {
  return Column::constant(columns[column].type, location.partition_values[column - file_schema.size()], rows);
}

}  // namespace jaldi
