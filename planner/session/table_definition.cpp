#include "planner/session/table_definition.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ctime>
#include <unordered_set>

#include "planner/catalog/location.h"
#include "planner/catalog/path_table.h"
#include "planner/catalog/serde_columns.h"
#include "planner/catalog/storage_format.h"
#include "planner/session/ddl/constraints.h"
#include "runtime/io/uri.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxNameBytes = 250;
/// Bucket files are numbered in six digits.
constexpr std::uint64_t kMaxBuckets = 1'000'000;
constexpr const char* kPurge = "external.table.purge";

std::string property(const ast::Properties& properties, const std::string& key) {
  const auto found = properties.find(key);
  return found == properties.end() ? "" : to_lower(found->second);
}

ast::Properties default_properties(const Settings& settings) {
  ast::Properties properties;
  const std::string list = settings.get(Setting<std::string>{"hive.table.parameters.default"});
  for (const std::string_view entry : absl::StrSplit(list, ',')) {
    if (const std::size_t equals = entry.find('='); equals != std::string_view::npos)
      properties.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return properties;
}

std::uint32_t bucketing_version(const Table& table) {
  const std::string version = property(table.properties, "bucketing_version");
  if (version.empty() || version == "1" || version == "2") return version == "1" ? 1 : 2;
  throw Error(ErrorCode::kInvalid, "bucketing_version must be 1 or 2, not '" + version + "'");
}

/// The metastore and DAG files keep a type as its text.
void check_type_has_text(const Field& column, Span span) {
  try {
    if (parse_type(column.type.to_string()).to_string() == column.type.to_string()) return;
  } catch (const Error&) {
    // Reported below, in terms of the column.
  }
  throw Error(ErrorCode::kUnsupported,
              "the type of column '" + column.name + "' nests too deeply or has an unusual field name", span);
}

void take_query_columns(const ast::CreateTable& create, const Schema& query_columns, Table& table) {
  if (!create.columns.empty()) {
    throw Error(ErrorCode::kInvalid, "CREATE TABLE AS takes its columns from the query",
                create.columns[0].name.span);
  }
  table.columns = query_columns;
  for (const ast::ColumnDefinition& definition : create.partition_columns) {
    if (definition.type) {
      throw Error(ErrorCode::kInvalid, "CREATE TABLE AS names its partition columns without types",
                  definition.name.span);
    }
    const auto column = table.columns.begin() + require_column(table.columns, definition.name);
    table.partition_columns.push_back(*column);
    table.columns.erase(column);
  }
}

/// As in Hive, of the table's own properties only those of its SerDe are copied.
void take_layout(const Table& model, Table& table) {
  table.columns = model.columns;
  table.partition_columns = model.partition_columns;
  table.comments = model.comments;
  if (model.view_text) return;
  table.format = model.format;
  table.bucketing = model.bucketing;
  table.skew = model.skew;
  table.serde_keys = model.serde_keys;
  for (const auto& [key, value] : model.properties) {
    const auto begins = [&](std::string_view prefix) { return key.starts_with(prefix); };
    constexpr std::array kCopied{"orc.",           "parquet.",   "avro.",
                                 "serialization.", "timestamp.", "bucketing_version"};
    if (model.serde_keys.contains(key) || key.ends_with(".delim") || std::ranges::any_of(kCopied, begins))
      table.properties[key] = value;
  }
}

void take_file_columns(const ast::CreateTable::LikeFile& like, Table& table, SessionState& session) {
  table.format = storage_format({.format = like.format}, session.settings, session.functions);
  try {
    table.columns = describe_path(table.format, bind_location(like.path, session.settings), session.files(),
                                  session.settings)
                        .table.columns;
  } catch (const Error& error) {
    throw error.located(like.path.span);
  }
}

void take_columns(const ast::CreateTable& create, const Schema& query_columns, Table& table,
                  SessionState& session) {
  if (create.query) return take_query_columns(create, query_columns, table);
  if (create.like_table)
    return take_layout(require_table(session.catalog(), *create.like_table, session.database), table);
  table.columns = declared_columns(create.columns, table);
  if (create.like_file) take_file_columns(*create.like_file, table, session);
  table.partition_columns = declared_columns(create.partition_columns, table);
}

void check_columns(const Table& table, Span span) {
  if (table.columns.empty()) throw Error(ErrorCode::kInvalid, "a table needs at least one column", span);
  std::unordered_set<std::string_view> names;
  for (const Schema* schema : {&table.columns, &table.partition_columns}) {
    for (const Field& column : *schema) {
      if (!names.insert(column.name).second) {
        throw Error(ErrorCode::kInvalid, "two columns are named '" + column.name + "'", span);
      }
      if (column.type.kind() == TypeKind::kVoid && !table.view_text) {
        throw Error(ErrorCode::kType, "column '" + column.name + "' has no type", span,
                    "write CAST(NULL AS type)");
      }
      if (column.type.is_nested() && schema == &table.partition_columns) {
        throw Error(ErrorCode::kType, "partition column '" + column.name + "' cannot have a nested type",
                    span);
      }
      if (column.type.is_nested()) check_type_has_text(column, span);
    }
  }
}

void check_named_column(const Table& table, const std::string& name, std::string_view clause, Span span) {
  if (std::ranges::count(table.columns, name, &Field::name) > 0) return;
  throw Error(ErrorCode::kUnknownName, std::string(clause) + " needs a stored column '" + name + "'", span);
}

}  // namespace

Table define_table(const ast::CreateTable& create, SessionState& session, const Schema& query_columns) {
  Table table = named_table(create.name, session);
  table.temporary = create.temporary;
  table.location =
      create.temporary ? session.temporary_folder().unused_path() : default_folder(table, session.catalog());
  if (create.location) table.location = bind_location(*create.location, session.settings);
  take_columns(create, query_columns, table, session);
  for (Field& column : table.columns) column.type = column.type.in_time_zone("");
  if (table.format.empty() || create.storage.names_format())
    table.format = storage_format(create.storage, session.settings, session.functions);
  set_serde_properties(create.storage.serde_properties, table);
  ast::Properties properties = create.properties;
  properties.merge(default_properties(session.settings));
  if (create.external) properties["EXTERNAL"] = "TRUE";
  set_table_properties(properties, table);
  take_avro_columns(table, session.files());
  if (create.buckets) table.bucketing = bind_bucketing(*create.buckets, table);
  if (!create.skewed_by.skew.columns.empty()) table.skew = create.skewed_by.skew;
  check_definition(table, create.name.span);
  add_constraints(create.constraints, table, session);
  return table;
}

Table named_table(const ast::TableName& name, SessionState& session) {
  check_object_name(name.name, "table", name.span);
  Table table{.database = name.database.empty() ? session.database : name.database, .name = name.name};
  require_database(session.catalog(), table.database, name.span);
  table.owner = session.variable("system:user.name").value_or("");
  table.created = table.altered = seconds_since_1970();
  return table;
}

Schema declared_columns(std::span<const ast::ColumnDefinition> definitions, Table& table) {
  Schema columns;
  for (const auto& [name, type, comment] : definitions) {
    if (!type) throw Error(ErrorCode::kSyntax, "column '" + name.text + "' needs a type", name.span);
    columns.push_back({name.text, *type});
    if (comment) table.comments[name.text] = *comment;
  }
  return columns;
}

std::size_t require_column(const Schema& columns, const ast::Identifier& name) {
  const auto column = std::ranges::find(columns, name.text, &Field::name);
  if (column != columns.end()) return column - columns.begin();
  std::vector<std::string> names;
  for (const Field& field : columns) names.push_back(field.name);
  throw Error(ErrorCode::kUnknownName, "unknown column '" + name.text + "'", name.span,
              suggest_closest(name.text, names));
}

Bucketing bind_bucketing(const ast::Buckets& buckets, const Table& table) {
  if (buckets.count < 1 || buckets.count > kMaxBuckets) {
    throw Error(ErrorCode::kInvalid, "a table has from 1 to " + std::to_string(kMaxBuckets) + " buckets",
                buckets.span);
  }
  Bucketing bucketing{.buckets = static_cast<std::uint32_t>(buckets.count),
                      .version = bucketing_version(table)};
  for (const ast::Identifier& name : buckets.columns) {
    bucketing.columns.push_back(table.columns[require_column(table.columns, name)].name);
  }
  for (const auto& [name, descending] : buckets.sorted_by) {
    bucketing.sorted_by.push_back({table.columns[require_column(table.columns, name)].name, descending});
  }
  return bucketing;
}

void set_table_properties(const ast::Properties& properties, Table& table) {
  if (property(properties, "transactional") == "true")
    throw Error(ErrorCode::kUnsupported, "a transactional table is not supported");
  if (properties.contains("storage_handler"))
    throw Error(ErrorCode::kUnsupported, "a storage handler is not supported");
  for (const auto& [key, value] : properties) {
    table.properties[key] = value;
    table.serde_keys.erase(key);
  }
  if (properties.contains("EXTERNAL")) table.external = property(properties, "EXTERNAL") == "true";
  if (table.properties.contains(kPurge) && property(properties, "EXTERNAL") != "false")
    table.external = property(table.properties, kPurge) != "true";
  if (!table.external &&
      (properties.contains("TRANSLATED_TO_EXTERNAL") || property(table.properties, kPurge) != "true"))
    table.properties.erase(kPurge);
  // These are shown from what the table is.
  for (const char* key : {"EXTERNAL", "TRANSLATED_TO_EXTERNAL", "transient_lastDdlTime"})
    table.properties.erase(key);
  if (table.bucketing) table.bucketing->version = bucketing_version(table);
}

void set_serde_properties(const ast::Properties& properties, Table& table) {
  for (const auto& [key, value] : properties) {
    // As in Hive, a table property of the same name prevails.
    if (table.properties.contains(key) && !table.serde_keys.contains(key)) continue;
    table.properties[key] = value;
    table.serde_keys.insert(key);
  }
}

void check_definition(const Table& table, Span span) {
  check_columns(table, span);
  if (table.bucketing) {
    for (const std::string& name : table.bucketing->columns)
      check_named_column(table, name, "CLUSTERED BY", span);
    for (const auto& column : table.bucketing->sorted_by)
      check_named_column(table, column.name, "SORTED BY", span);
  }
  for (const std::string& name : table.skew.columns) check_named_column(table, name, "SKEWED BY", span);
  for (const std::vector<std::string>& key : table.skew.keys) {
    if (key.size() == table.skew.columns.size()) continue;
    throw Error(ErrorCode::kInvalid, "each skewed key needs " + count_of(table.skew.columns.size(), "value"),
                span);
  }
}

bool is_managed(const Table& table) {
  return !table.external && !table.view_text && !table.properties.contains(kPurge);
}

void check_object_name(const std::string& name, std::string_view kind, Span span) {
  const auto is_unsafe = [](unsigned char c) { return c < ' ' || c == '\\' || c == '.'; };
  if (!name.empty() && name.size() <= kMaxNameBytes && std::ranges::none_of(name, is_unsafe)) return;
  throw Error(ErrorCode::kInvalid,
              "a " + std::string(kind) + "'s name has 1 to " + std::to_string(kMaxNameBytes) +
                  " bytes, and no '.', '\\' or control character",
              span);
}

std::string default_folder(const Table& table, Catalog& catalog) {
  std::string name;
  for (const unsigned char c : table.name) {
    const bool stays = c >= 0x80 || std::isalnum(c) || c == '_';
    name += stays ? std::string(1, static_cast<char>(c)) : "-" + std::to_string(c) + "-";
  }
  return child_location(require_database(catalog, table.database, {}).location, name);
}

std::string bind_location(const ast::Text& location, const Settings& settings, bool local) {
  try {
    std::string bound =
        absolute_location(local ? location.value : qualified_location(location.value, settings));
    // Throws if nothing stands for it.
    physical_location(bound, settings);
    return bound;
  } catch (const Error& error) {
    throw error.located(location.span);
  }
}

std::int64_t seconds_since_1970() { return std::time(nullptr); }

}  // namespace jaldi
