#include <fnmatch.h>

#include <algorithm>

#include "operators/expression/evaluator.h"
#include "operators/functions/function_registry.h"
#include "operators/write/partition_path.h"
#include "planner/binder/sql_expression.h"
#include "planner/catalog/partition_search.h"
#include "planner/catalog/partitions.h"
#include "planner/catalog/storage_format.h"
#include "planner/session/ddl/description.h"
#include "planner/session/ddl/lookup.h"
#include "planner/session/ddl/table_statistics.h"
#include "planner/session/ddl/table_text.h"
#include "planner/session/java_functions.h"
#include "planner/session/table_definition.h"
#include "runtime/columns/column_builder.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// Takes both Hive 4's wildcards, % and _, and those of earlier versions, * and |.
std::vector<std::string> globs_of(std::string_view pattern) {
  std::vector<std::string> globs(1);
  for (const char c : to_lower(pattern)) {
    if (c == '|') {
      globs.emplace_back();
    } else if (globs.back().ends_with('\\')) {
      globs.back() += c;
    } else {
      globs.back() += c == '%' ? '*' : c == '_' ? '?' : c;
    }
  }
  return globs;
}

std::vector<std::string> matching(std::vector<std::string> names, const std::optional<ast::Text>& pattern) {
  if (!pattern) return names;
  const std::vector<std::string> globs = globs_of(pattern->value);
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::none_of(
        globs, [&](const std::string& glob) { return fnmatch(glob.c_str(), name.c_str(), 0) == 0; });
  });
  return names;
}

std::string thrift_type(const Type& type) {
  const auto member = [](const Field& field) { return field.name + ":" + thrift_type(field.type); };
  const auto entry = [](const Field& field) { return thrift_type(field.type); };
  switch (type.kind()) {
    case TypeKind::kBoolean: return "bool";
    case TypeKind::kTinyInt: return "byte";
    case TypeKind::kSmallInt: return "i16";
    case TypeKind::kInt: return "i32";
    case TypeKind::kBigInt: return "i64";
    case TypeKind::kArray: return "list<" + thrift_type(type.element()) + ">";
    case TypeKind::kMap: return "map<" + spelled_list(type.element().fields(), entry, ",") + ">";
    case TypeKind::kStruct: return "struct<" + spelled_list(type.fields(), member, ",") + ">";
    default: return type.to_string();
  }
}

std::string thrift_struct(const std::string& name, const Schema& columns) {
  const auto member = [](const Field& column) { return thrift_type(column.type) + " " + column.name; };
  return columns.empty() ? "" : "struct " + name + " { " + spelled_list(columns, member) + "}";
}

void add_file_status(std::span<const FileStatus> files, std::vector<std::string>& lines) {
  std::uint64_t total = 0, largest = 0, smallest = files.empty() ? 0 : files.front().size;
  std::int64_t newest = 0;
  for (const FileStatus& file : files) {
    total += file.size;
    largest = std::max(largest, file.size);
    smallest = std::min(smallest, file.size);
    newest = std::max(newest, file.modified_nanos / 1'000'000);
  }
  lines.insert(lines.end(),
               {"totalNumberFiles:" + std::to_string(files.size()), "totalFileSize:" + std::to_string(total),
                "maxFileSize:" + std::to_string(largest), "minFileSize:" + std::to_string(smallest),
                "lastAccessTime:0", "lastUpdateTime:" + std::to_string(newest)});
}

void add_table_status(const Table& table, const ast::PartitionSpec& spec, std::vector<std::string>& lines,
                      SessionState& session) {
  const std::vector<PartitionRecord> folders = require_folders(spec, table, session);
  const PartitionRecord shown =
      spec.columns.empty() ? PartitionRecord{"", table.location} : require_partition(spec, table, session);
  const StorageClasses classes =
      storage_classes(table.view_text ? "text" : (shown.layout ? *shown.layout : table).format);
  lines.insert(lines.end(),
               {"tableName:" + table.name, "owner:" + table.owner,
                "location:" + (table.view_text ? "null" : location_uri(shown.location)),
                "inputformat:" + classes.input_format, "outputformat:" + classes.output_format,
                "columns:" + thrift_struct("columns", table.columns),
                table.partition_columns.empty() ? "partitioned:false" : "partitioned:true",
                "partitionColumns:" + thrift_struct("partition_columns", table.partition_columns)});
  if (!table.view_text) add_file_status(files_of(folders, session.files()), lines);
  lines.emplace_back();
}

/// For each partition, the value of an expression over its columns.
std::vector<Value> evaluate_for(std::span<const Partition> partitions, const Expr& expression,
                                const Table& table) {
  std::vector<Value> results;
  if (partitions.empty()) return results;
  const Column column = Evaluator({&expression, 1}).evaluate(partition_batch(table, partitions)).front();
  for (std::size_t row = 0; row < partitions.size(); ++row) results.push_back(column.value_at(row));
  return results;
}

Expr bind_partition_expression(const ast::Text& sql, const Table& table, SessionState& session) {
  try {
    return bind_sql_expression(sql.value, table.partition_columns, session.functions).bound;
  } catch (const Error& error) {
    throw Error(error.code(), error.what(), sql.span, error.hint());
  }
}

/// Positions in `partitions`.
std::vector<std::size_t> chosen_partitions(std::span<const Partition> partitions,
                                           const ast::ShowPartitions& show, const Table& table,
                                           SessionState& session) {
  const Expr condition =
      show.where ? bind_partition_expression(*show.where, table, session) : Expr::boolean(true);
  if (condition.type() != TypeKind::kBoolean)
    throw Error(ErrorCode::kType, "WHERE needs a BOOLEAN", show.where->span);
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; const Value& passes : evaluate_for(partitions, condition, table)) {
    if (passes == Value::boolean(true)) chosen.push_back(i);
    ++i;
  }
  for (auto key = show.order_by.rbegin(); key != show.order_by.rend(); ++key) {
    const std::vector<Value> values =
        evaluate_for(partitions, bind_partition_expression(key->expression, table, session), table);
    std::ranges::stable_sort(chosen, [&](std::size_t left, std::size_t right) {
      if (values[left].is_null() != values[right].is_null())
        return values[left].is_null() == key->nulls_first.value_or(key->descending);
      return key->descending ? values[right] < values[left] : values[left] < values[right];
    });
  }
  chosen.resize(std::min<std::uint64_t>(chosen.size(), show.limit.value_or(UINT64_MAX)));
  return chosen;
}

}  // namespace

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  for (std::size_t begin = 0; begin < text.size(); begin += lines.back().size() + 1) {
    lines.push_back(text.substr(begin, text.find('\n', begin) - begin));
  }
  return lines;
}

void StatementContext::yield(const std::vector<std::string>& columns, const Rows& rows) const {
  Schema schema;
  Batch batch{.rows = rows.size()};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    schema.push_back({columns[i], TypeKind::kString});
    ColumnBuilder builder(TypeKind::kString, rows.size());
    for (const std::vector<std::string>& row : rows) builder.append_value(Value::string(row[i]));
    batch.columns.push_back(builder.build());
  }
  listener.on_schema(schema);
  if (batch.rows > 0) listener.on_rows(batch);
}

void StatementContext::yield_column(const std::string& column, const std::vector<std::string>& values) const {
  Rows rows;
  for (const std::string& value : values) rows.push_back({value});
  yield({column}, rows);
}

void execute(const ast::ShowDatabases& show, const StatementContext& context) {
  context.yield_column("database_name", matching(context.session.catalog().database_names(), show.pattern));
}

void execute(const ast::ShowTables& show, const StatementContext& context) {
  using enum ast::ShowTables::Detail;
  Catalog& catalog = context.session.catalog();
  const std::string database = show.database
                                   ? require_database(catalog, show.database->text, show.database->span).name
                                   : context.session.database;
  const std::vector<std::string> names = matching(catalog.table_names(database), show.pattern);
  if (show.detail == kName && show.type.empty()) return context.yield_column("tab_name", names);
  std::vector<std::string> lines;
  Description types({"tab_name", "table_type"}, context);
  if (context.listener.wants_padded_text()) types.add({"# Table Name", "Table Type"});
  for (const std::string& name : names) {
    const std::optional<Table> table = catalog.find_table(database, name);
    if (!table || (!show.type.empty() && show.type != table_type(*table))) continue;
    if (show.detail == kName) lines.push_back(name);
    if (show.detail == kType) types.add({name, table_type(*table)});
    if (show.detail == kStatus) add_table_status(*table, show.partition, lines, context.session);
  }
  show.detail == kType ? types.yield() : context.yield_column("tab_name", lines);
}

void execute(const ast::ShowPartitions& show, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table(session.catalog(), show.table, session.database);
  check_partitioned(table, show.table.span);
  const std::vector<PartitionRecord> records = matching_partitions(show.partition, table, session);
  std::vector<std::string> names;
  for (const std::size_t i : chosen_partitions(typed_partitions(table, records), show, table, session))
    names.push_back(records[i].name);
  context.yield_column("partition", names);
}

void execute(const ast::ShowColumns& show, const StatementContext& context) {
  std::vector<std::string> names;
  const Table table = require_table(context.session.catalog(), show.table, context.session.database);
  for (const Field& column : table.all_columns()) names.push_back(column.name);
  if (show.sorted) std::ranges::sort(names);
  Description out({"field"}, context);
  for (const std::string& name : matching(names, show.pattern)) out.add({name});
  out.yield();
}

void execute(const ast::ShowProperties& show, const StatementContext& context) {
  const Table table = require_table(context.session.catalog(), show.table, context.session.database);
  const ast::Properties properties = table.partition_columns.empty()
                                         ? shown_parameters(table, nullptr, context.session)
                                         : shown_table_properties(table);
  Rows rows;
  for (const auto& [key, value] : properties) {
    if (!show.key || show.key->value == key) rows.push_back({key, value});
  }
  if (show.key && rows.empty())
    rows.push_back({"Table " + table.full_name() + " does not have property: " + show.key->value, ""});
  context.yield({"prpt_name", "prpt_value"}, rows);
}

void execute(const ast::ShowCreateTable& show, const StatementContext& context) {
  Table table = require_table(context.session.catalog(), show.table, context.session.database);
  table.database = show.table.database;  // As in Hive, the name is as it was asked for.
  context.yield_column("createtab_stmt", lines_of(create_table_sql(table)));
}

void execute(const ast::ShowCreateDatabase& show, const StatementContext& context) {
  const Database database = require_database(context.session.catalog(), show.name.text, show.name.span);
  context.yield_column("createdb_stmt", lines_of(create_database_sql(database)));
}

void execute(const ast::ShowFunctions& show, const StatementContext& context) {
  std::vector<std::string> names = context.session.functions.names();
  std::ranges::move(declared_function_names(context.session), std::back_inserter(names));
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  context.yield_column("tab_name", matching(names, show.pattern));
}

}  // namespace jaldi
