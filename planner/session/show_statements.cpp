#include <fnmatch.h>

#include <algorithm>

#include "planner/session/statements.h"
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

void describe_columns(const Schema& columns, const Table& table, Rows& rows) {
  for (const Field& column : columns) {
    const auto comment = table.comments.find(column.name);
    rows.push_back(
        {column.name, column.type.to_string(), comment == table.comments.end() ? "" : comment->second});
  }
}

}  // namespace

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
  Catalog& catalog = context.session.catalog();
  const std::string database = show.database
                                   ? require_database(catalog, show.database->text, show.database->span).name
                                   : context.session.database;
  context.yield_column("tab_name", matching(catalog.table_names(database), show.pattern));
}

void execute(const ast::ShowFunctions& show, const StatementContext& context) {
  context.yield_column("tab_name", matching(context.session.functions.names(), show.pattern));
}

void execute(const ast::Describe& describe, const StatementContext& context) {
  const Table table = require_table(context.session.catalog(), describe.table, context.session.database);
  Rows rows;
  describe_columns(table.columns, table, rows);
  describe_columns(table.partition_columns, table, rows);
  if (!table.partition_columns.empty()) {
    rows.insert(rows.end(),
                {{"", "", ""}, {"# Partition Information", "", ""}, {"# col_name", "data_type", "comment"}});
    describe_columns(table.partition_columns, table, rows);
  }
  context.yield({"col_name", "data_type", "comment"}, rows);
}

}  // namespace jaldi
