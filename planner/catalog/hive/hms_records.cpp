#include "planner/catalog/hive/hms_records.h"

#include <algorithm>

#include "operators/write/partition_path.h"
#include "planner/catalog/location.h"
#include "planner/catalog/partitions.h"
#include "planner/catalog/storage_format.h"
#include "planner/catalog/table_entries.h"
#include "runtime/error.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr const char* kPurge = "external.table.purge";
constexpr const char* kBucketingVersion = "bucketing_version";
constexpr const char* kLastChange = "transient_lastDdlTime";
constexpr int kOwnedByUser = 1;

std::string value_of(const hms::Properties& properties, const char* key) {
  const auto found = properties.find(key);
  return found == properties.end() ? "" : to_lower(found->second);
}

bool is_view(const hms::Table& table) { return table.kind == "VIRTUAL_VIEW"; }

bool keeps_files_when_dropped(const hms::Table& table) {
  return table.kind == "EXTERNAL_TABLE" && value_of(table.properties, kPurge) != "true";
}

std::string location_from_hms(const std::string& uri) { return uri.empty() ? "" : absolute_location(uri); }

/// Hive would look for a plain path on its default file system.
std::string location_for_hms(const std::string& location) {
  return location.starts_with('/') ? "file:" + location : location;
}

Schema read_columns(const std::vector<hms::Column>& columns, Table& table) {
  Schema schema;
  for (const hms::Column& column : columns) {
    try {
      schema.push_back({to_lower(column.name), parse_type(column.type)});
    } catch (const Error&) {
      throw Error(ErrorCode::kUnsupported, "column '" + column.name + "' of '" + table.full_name() +
                                               "' has the type " + column.type + ", which is not supported");
    }
    if (!column.comment.empty()) table.comments[schema.back().name] = column.comment;
  }
  return schema;
}

std::vector<hms::Column> columns_for_hms(const Schema& schema, const Table& table) {
  std::vector<hms::Column> columns;
  for (const auto& [name, type] : schema) {
    hms::Column& column = columns.emplace_back();
    column.__set_name(name);
    column.__set_type(type.to_string());
    if (table.comments.contains(name)) column.__set_comment(table.comments.at(name));
  }
  return columns;
}

/// `table` has its own properties already, which prevail over the SerDe's.
void read_storage(const hms::Storage& storage, Table& table) {
  table.columns = read_columns(storage.columns, table);
  table.format = format_of_classes({storage.serde.java_class, storage.input_format, storage.output_format});
  for (const auto& [key, value] : storage.serde.properties) {
    if (table.properties.emplace(key, value).second) table.serde_keys.insert(key);
  }
  if (storage.buckets <= 0 || storage.bucket_columns.empty()) return;
  Bucketing& bucketing = table.bucketing.emplace();
  bucketing.buckets = storage.buckets;
  bucketing.version = value_of(table.properties, kBucketingVersion) == "2" ? 2 : 1;
  for (const std::string& name : storage.bucket_columns) bucketing.columns.push_back(to_lower(name));
  for (const hms::SortColumn& column : storage.sort_columns)
    bucketing.sorted_by.push_back({to_lower(column.name), column.is_ascending == 0});
}

hms::Storage storage_for_hms(const Table& layout, const std::string& location) {
  const StorageClasses classes = storage_classes(layout.format);
  hms::Properties serde_properties;
  for (const std::string& key : layout.serde_keys) serde_properties[key] = layout.properties.at(key);
  hms::SerDe serde;
  serde.__set_java_class(classes.serde);
  serde.__set_properties(serde_properties);

  hms::Storage storage;
  storage.columns = columns_for_hms(layout.columns, layout);
  storage.__set_location(location_for_hms(location));
  storage.__set_input_format(classes.input_format);
  storage.__set_output_format(classes.output_format);
  storage.__set_serde(serde);
  storage.buckets = layout.bucketing ? static_cast<std::int32_t>(layout.bucketing->buckets) : -1;
  if (!layout.bucketing) return storage;
  storage.bucket_columns = layout.bucketing->columns;
  for (const auto& [name, descending] : layout.bucketing->sorted_by) {
    storage.sort_columns.emplace_back().name = name;
    storage.sort_columns.back().is_ascending = !descending;
  }
  return storage;
}

std::string partition_name(const hms::Partition& partition, const Table& table) {
  std::vector<std::string> folders;
  for (std::size_t i = 0; i < std::min(partition.values.size(), table.partition_columns.size()); ++i)
    folders.push_back(escape_path_name(table.partition_columns[i].name) + "=" +
                      escape_path_name(partition.values[i]));
  return join(folders, "/");
}

}  // namespace

Database from_hms(const hms::Database& database) {
  return {database.name,  database.comment,   location_from_hms(database.location), database.managed_location,
          database.owner, database.properties};
}

hms::Database to_hms(const Database& database) {
  hms::Database sent;
  sent.__set_name(database.name);
  sent.__set_location(location_for_hms(database.location));
  sent.__set_properties(database.properties);
  sent.__set_owner(database.owner);
  sent.__set_owner_kind(kOwnedByUser);
  if (!database.comment.empty()) sent.__set_comment(database.comment);
  if (!database.managed_location.empty())
    sent.__set_managed_location(location_for_hms(database.managed_location));
  return sent;
}

Table from_hms(const hms::Table& table) {
  Table read{.database = table.database,
             .name = table.name,
             .properties = table.properties,
             .location = location_from_hms(table.storage.location),
             .external = keeps_files_when_dropped(table),
             .skew = {table.storage.skew.columns, table.storage.skew.keys},
             .owner = table.owner,
             .created = table.created,
             .altered = std::atoll(value_of(table.properties, kLastChange).c_str())};  // NOLINT(cert-err34-c)
  const char* refused = value_of(table.properties, "transactional") == "true" ? "a transactional table"
                        : table.properties.contains("storage_handler") ? "the table of a storage handler"
                        : table.kind == "MATERIALIZED_VIEW"            ? "a materialized view"
                                                                       : nullptr;
  if (refused)
    throw Error(ErrorCode::kUnsupported,
                "'" + read.full_name() + "' is " + refused + ", which is not supported");
  remove_statistics(read.properties);
  // These are shown from what the table is.
  for (const char* key : {"EXTERNAL", "TRANSLATED_TO_EXTERNAL", kLastChange}) read.properties.erase(key);
  if (table.properties.contains("TRANSLATED_TO_EXTERNAL") && !read.external) read.properties.erase(kPurge);
  read_storage(table.storage, read);
  read.partition_columns = read_columns(table.partition_columns, read);
  if (is_view(table)) {
    read.view_text = table.qualified_view_text;
    read.view_database = table.database;
  }
  return read;
}

hms::Table to_hms(const Table& table) {
  if (table.view_text || !table.constraints.empty()) {
    throw Error(ErrorCode::kUnsupported, std::string(table.view_text ? "a view" : "a constraint") +
                                             " cannot be added to Hive's metastore");
  }
  hms::Table sent;
  sent.database = table.database;
  sent.name = table.name;
  sent.__set_owner(table.owner);
  sent.__set_owner_kind(kOwnedByUser);
  sent.storage = storage_for_hms(table, table.location);
  sent.storage.skew.columns = table.skew.columns;
  sent.storage.skew.keys = table.skew.keys;
  sent.storage.__isset.skew = true;
  sent.partition_columns = columns_for_hms(table.partition_columns, table);
  sent.properties = table.properties;
  for (const std::string& key : table.serde_keys) sent.properties.erase(key);
  sent.properties.emplace(kBucketingVersion,
                          table.bucketing ? std::to_string(table.bucketing->version) : "2");
  // To Hive 4, a table that owns its files but is not transactional is an external one that is purged.
  sent.kind = "EXTERNAL_TABLE";
  sent.properties["EXTERNAL"] = "TRUE";
  if (!table.external) sent.properties[kPurge] = "TRUE";
  return sent;
}

std::optional<DataFolder> folder_of(const hms::Table& table) {
  if (is_view(table) || table.storage.location.empty()) return std::nullopt;
  return DataFolder{table.database + "." + table.name, location_from_hms(table.storage.location),
                    keeps_files_when_dropped(table)};
}

std::vector<PartitionRecord> from_hms(std::span<const hms::Partition> partitions, const Table& table) {
  std::map<TableEntries, std::shared_ptr<const Table>> layouts{{layout_entries(table), nullptr}};
  const Table without_layout = with_layout(table, {});
  std::vector<PartitionRecord> records;
  for (const hms::Partition& partition : partitions) {
    PartitionRecord& record = records.emplace_back(partition_name(partition, table));
    if (table.view_text) continue;
    record.location = location_from_hms(partition.storage.location);
    Table layout = without_layout;
    read_storage(partition.storage, layout);
    layout.comments = table.comments;
    const auto [known, is_new] = layouts.try_emplace(layout_entries(layout));
    if (is_new) known->second = std::make_shared<const Table>(std::move(layout));
    record.layout = known->second;
  }
  return records;
}

hms::Partition to_hms(const PartitionRecord& partition, const Table& table) {
  hms::Partition sent;
  sent.database = table.database;
  sent.table = table.name;
  for (const std::string_view folder : partition_folders(partition.name))
    sent.values.push_back(unescape_path_name(folder.substr(folder.find('=') + 1)));
  if (!table.view_text)
    sent.__set_storage(storage_for_hms(partition.layout ? *partition.layout : table, partition.location));
  return sent;
}

bool remove_statistics(hms::Properties& properties) {
  const bool had_any = properties.contains("COLUMN_STATS_ACCURATE") || properties.contains("numRows");
  for (const char* key :
       {"COLUMN_STATS_ACCURATE", "numRows", "rawDataSize", "numFiles", "numFilesErasureCoded", "totalSize"})
    properties.erase(key);
  return had_any;
}

}  // namespace jaldi
