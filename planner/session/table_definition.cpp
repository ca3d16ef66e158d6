#include "planner/session/table_definition.h"

#include <algorithm>
#include <unordered_set>

#include "operators/expression/expr_text.h"
#include "planner/catalog/location.h"
#include "planner/session/storage_format.h"
#include "runtime/io/uri.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxNameBytes = 250;
/// Bucket files are numbered in six digits.
constexpr std::uint64_t kMaxBuckets = 1'000'000;

std::string property(const Table& table, const std::string& key) {
  const auto found = table.properties.find(key);
  return found == table.properties.end() ? "" : to_lower(found->second);
}

Table named_table(const ast::TableName& name, const SessionState& session) {
  check_object_name(name.name, "table", name.span);
  return {.database = name.database.empty() ? session.database : name.database, .name = name.name};
}

/// The metastore and DAG files keep a type as its text.
void check_type_has_text(const Field& column, Span span) {
  try {
    if (parse_type(column.type.to_string()) == column.type) return;
  } catch (const Error&) {
    // Reported below, in terms of the column.
  }
  throw Error(ErrorCode::kUnsupported,
              "the type of column '" + column.name + "' nests too deeply or has an unusual field name", span);
}

Schema declared_columns(std::span<const ast::ColumnDefinition> definitions, Table& table) {
  Schema columns;
  for (const auto& [name, type, comment] : definitions) {
    if (!type) throw Error(ErrorCode::kSyntax, "column '" + name.text + "' needs a type", name.span);
    columns.push_back({name.text, *type});
    if (!comment.empty()) table.comments[name.text] = comment;
  }
  return columns;
}

Schema::const_iterator require_column(const Schema& columns, const ast::Identifier& name) {
  const auto column = std::ranges::find(columns, name.text, &Field::name);
  if (column != columns.end()) return column;
  std::vector<std::string> names;
  for (const Field& field : columns) names.push_back(field.name);
  throw Error(ErrorCode::kUnknownName, "unknown column '" + name.text + "'", name.span,
              suggest_closest(name.text, names));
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
    const auto column = require_column(table.columns, definition.name);
    table.partition_columns.push_back(*column);
    table.columns.erase(column);
  }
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

Bucketing bind_bucketing(const ast::Buckets& buckets, const Table& table) {
  if (buckets.count < 1 || buckets.count > kMaxBuckets) {
    throw Error(ErrorCode::kInvalid, "a table has from 1 to " + std::to_string(kMaxBuckets) + " buckets",
                buckets.span);
  }
  const std::string version = property(table, "bucketing_version");
  if (!version.empty() && version != "1" && version != "2") {
    throw Error(ErrorCode::kInvalid, "bucketing_version must be 1 or 2, not '" + version + "'");
  }
  Bucketing bucketing{.buckets = static_cast<std::uint32_t>(buckets.count),
                      .version = version == "1" ? 1U : 2U};
  for (const ast::Identifier& name : buckets.columns) {
    bucketing.columns.push_back(require_column(table.columns, name)->name);
  }
  for (const auto& [name, descending] : buckets.sorted_by) {
    bucketing.sorted_by.push_back({require_column(table.columns, name)->name, descending});
  }
  return bucketing;
}

template <typename Items, typename Spell>
std::string parenthesised(const Items& items, Spell spell) {
  std::vector<std::string> parts;
  for (const auto& item : items) parts.push_back(spell(item));
  return "(" + join(parts, ", ") + ")";
}

std::string columns_sql(const Schema& columns, const Table& table) {
  return parenthesised(columns, [&](const Field& column) {
    const auto comment = table.comments.find(column.name);
    return quote_name(column.name) + " " + column.type.to_string() +
           (comment == table.comments.end() ? "" : " COMMENT " + quote_string(comment->second));
  });
}

std::string bucketing_sql(const Bucketing& bucketing) {
  std::string sql = " CLUSTERED BY " + parenthesised(bucketing.columns, quote_name);
  if (!bucketing.sorted_by.empty()) {
    sql += " SORTED BY " + parenthesised(bucketing.sorted_by, [](const Bucketing::SortColumn& column) {
             return quote_name(column.name) + (column.descending ? " DESC" : "");
           });
  }
  return sql + " INTO " + std::to_string(bucketing.buckets) + " BUCKETS";
}

}  // namespace

Table define_table(const ast::CreateTable& create, SessionState& session, const Schema& query_columns) {
  Table table = named_table(create.name, session);
  const Database database = require_database(session.catalog(), table.database, create.name.span);
  table.location = create.location ? bind_location(*create.location, session.settings)
                                   : child_location(database.location, table.name);
  table.format = storage_format(create.storage, session.settings);
  table.properties = create.properties;
  table.properties.insert(create.storage.serde_properties.begin(), create.storage.serde_properties.end());
  if (property(table, "transactional") == "true") {
    throw Error(ErrorCode::kUnsupported, "a transactional table is not supported", create.name.span);
  }
  table.external = (create.external || property(table, "EXTERNAL") == "true") &&
                   property(table, "external.table.purge") != "true";
  if (create.query) {
    take_query_columns(create, query_columns, table);
  } else {
    table.columns = declared_columns(create.columns, table);
    table.partition_columns = declared_columns(create.partition_columns, table);
  }
  check_columns(table, create.name.span);
  if (create.buckets) table.bucketing = bind_bucketing(*create.buckets, table);
  return table;
}

Table define_view(const ast::CreateView& create, SessionState& session, const Schema& query_columns) {
  Table view = named_table(create.name, session);
  require_database(session.catalog(), view.database, create.name.span);
  view.view_text = create.query_text;
  view.view_database = session.database;
  view.properties = create.properties;
  view.columns = query_columns;
  if (!create.columns.empty() && create.columns.size() != query_columns.size()) {
    throw Error(
        ErrorCode::kInvalid,
        "the view must name as many columns as its query yields: " + std::to_string(query_columns.size()),
        create.name.span);
  }
  for (std::size_t i = 0; i < create.columns.size(); ++i) {
    const auto& [name, type, comment] = create.columns[i];
    if (type) throw Error(ErrorCode::kSyntax, "a view's columns take their types from its query", name.span);
    view.columns[i].name = name.text;
    if (!comment.empty()) view.comments[name.text] = comment;
  }
  check_columns(view, create.name.span);
  return view;
}

std::string create_table_sql(const Table& table) {
  std::string sql = std::string("CREATE ") + (table.external ? "EXTERNAL " : "") + "TABLE " +
                    quote_name(table.database) + "." + quote_name(table.name) + " " +
                    columns_sql(table.columns, table);
  if (!table.partition_columns.empty())
    sql += " PARTITIONED BY " + columns_sql(table.partition_columns, table);
  if (table.bucketing) sql += bucketing_sql(*table.bucketing);
  // Without its scheme, a local path would be read as one on fs.defaultFS.
  sql += " STORED AS " + stored_as_name(table.format) + " LOCATION " +
         quote_string((table.location.starts_with('/') ? "file:" : "") + table.location);
  if (table.properties.empty()) return sql;
  return sql + " TBLPROPERTIES " + parenthesised(table.properties, [](const auto& entry) {
           return quote_string(entry.first) + "=" + quote_string(entry.second);
         });
}

void check_object_name(const std::string& name, std::string_view kind, Span span) {
  const auto is_unsafe = [](unsigned char c) { return c < ' ' || c == '/' || c == '\\' || c == '.'; };
  if (!name.empty() && name.size() <= kMaxNameBytes && std::ranges::none_of(name, is_unsafe)) return;
  throw Error(ErrorCode::kInvalid,
              "a " + std::string(kind) + "'s name has 1 to " + std::to_string(kMaxNameBytes) +
                  " bytes, and no '.', '/', '\\' or control character",
              span);
}

std::string bind_location(const ast::Text& location, const Settings& settings) {
  try {
    std::string bound = absolute_location(qualified_location(location.value, settings));
    // Throws if nothing stands for it.
    physical_location(bound, settings);
    return bound;
  } catch (const Error& error) {
    throw error.located(location.span);
  }
}

}  // namespace jaldi
