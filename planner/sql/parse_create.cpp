#include <algorithm>
#include <array>

#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

/// The clauses of ROW FORMAT DELIMITED, and the SerDe properties that they set.
constexpr auto kDelimiterClauses = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"fields terminated by", "field.delim"},
    {"escaped by", "escape.delim"},
    {"collection items terminated by", "collection.delim"},
    {"map keys terminated by", "mapkey.delim"},
    {"lines terminated by", "line.delim"},
    {"null defined as", "serialization.null.format"},
});

void properties(TokenStream& in, ast::Properties& out) {
  in.expect("(");
  do {
    const std::string key = in.string("a property's key").value;
    in.expect("=");
    out[key] = in.string("a property's value").value;
  } while (in.accept(","));
  in.expect(")");
}

std::string comment_clause(TokenStream& in) {
  return in.accept("comment") ? in.string("a comment").value : "";
}

ast::ColumnDefinition column_definition(TokenStream& in) {
  const auto refuse_constraints = [&] {
    in.refuse({"primary key", "foreign key", "unique (", "check (", "constraint"}, "a constraint");
  };
  refuse_constraints();
  ast::ColumnDefinition column{in.name("a column name")};
  if (!in.at_any({",", ")", "comment"})) column.type = data_type(in);
  refuse_constraints();
  in.refuse({"not null", "default", "unique", "references"}, "a constraint");
  column.comment = comment_clause(in);
  return column;
}

ast::Buckets::SortColumn sort_column(TokenStream& in) {
  ast::Buckets::SortColumn column{in.name("a column name")};
  column.descending = in.accept("desc");
  if (!column.descending) in.accept("asc");
  return column;
}

ast::Buckets buckets(TokenStream& in) {
  ast::Buckets node{column_names(in)};
  if (in.accept("sorted by")) node.sorted_by = in.parenthesised_list(sort_column);
  in.expect("into");
  node.span = in.peek().span;
  node.count = in.whole_number("a number of buckets");
  in.expect("buckets");
  return node;
}

void row_format(TokenStream& in, ast::StorageClauses& storage) {
  if (in.accept("serde")) {
    storage.serde = in.string("a SerDe class");
    if (in.accept("with serdeproperties")) properties(in, storage.serde_properties);
    return;
  }
  if (!in.accept("delimited")) in.fail("DELIMITED or SERDE");
  for (const auto& [phrase, property] : kDelimiterClauses) {
    if (!in.accept(phrase)) continue;
    const ast::Text text = in.string("a delimiter");
    if (property == "line.delim" && text.value != "\n" && text.value != "10") {
      throw Error(ErrorCode::kUnsupported, "lines can only be terminated by '\\n'", text.span);
    }
    storage.serde_properties[std::string(property)] = text.value;
  }
}

void stored_as(TokenStream& in, ast::StorageClauses& storage) {
  if (in.accept("inputformat")) {
    storage.input_format = in.string("an InputFormat class");
    in.expect("outputformat");
    storage.output_format = in.string("an OutputFormat class");
  } else {
    storage.format = in.name("a file format");
  }
}

ast::CreateTable create_table(TokenStream& in, bool external) {
  ast::CreateTable table{.external = external, .if_not_exists = in.accept("if not exists")};
  table.name = table_name(in);
  in.refuse({"like"}, "CREATE TABLE LIKE");
  if (in.at("(")) table.columns = in.parenthesised_list(column_definition);
  if (in.at("comment")) table.properties["comment"] = comment_clause(in);
  in.refuse({"partitioned by spec"});
  if (in.accept("partitioned by")) table.partition_columns = in.parenthesised_list(column_definition);
  if (in.accept("clustered by")) table.buckets = buckets(in);
  in.refuse({"skewed by"});
  if (in.accept("row format")) row_format(in, table.storage);
  in.refuse({"stored by"});
  if (in.accept("stored as")) stored_as(in, table.storage);
  table.location = location_clause(in);
  if (in.accept("tblproperties")) properties(in, table.properties);
  if (in.accept("as")) table.query = query(in);
  return table;
}

ast::CreateView create_view(TokenStream& in, bool or_replace) {
  ast::CreateView view{.or_replace = or_replace, .if_not_exists = in.accept("if not exists")};
  view.name = table_name(in);
  if (in.at("(")) view.columns = in.parenthesised_list(column_definition);
  if (in.at("comment")) view.properties["comment"] = comment_clause(in);
  in.refuse({"partitioned on"});
  if (in.accept("tblproperties")) properties(in, view.properties);
  in.expect("as");
  view.query = query(in);
  view.query_text = in.source(view.query->span);
  return view;
}

ast::CreateDatabase create_database(TokenStream& in) {
  ast::CreateDatabase database{.if_not_exists = in.accept("if not exists")};
  database.name = in.name("a database name");
  database.comment = comment_clause(in);
  database.location = location_clause(in);
  in.refuse({"managedlocation", "with dbproperties"});
  return database;
}

}  // namespace

ast::Statement create_statement(TokenStream& in) {
  if (in.accept("table")) return {create_table(in, /*external=*/false)};
  if (in.accept("external table")) return {create_table(in, /*external=*/true)};
  if (in.accept("view")) return {create_view(in, /*or_replace=*/false)};
  if (in.accept("or replace view")) return {create_view(in, /*or_replace=*/true)};
  if (in.accept_any({"database", "schema"})) return {create_database(in)};
  in.refuse({"transactional", "managed"}, "a transactional table");
  in.refuse({"temporary table", "temporary external table"}, "a temporary table");
  in.refuse({"function", "temporary function"}, "CREATE FUNCTION");
  in.refuse({"temporary macro", "materialized view", "index", "role"});
  in.fail("TABLE, VIEW or DATABASE");
}

std::optional<ast::Text> location_clause(TokenStream& in) {
  return in.accept("location") ? std::optional(in.string("a path")) : std::nullopt;
}

}  // namespace jaldi::grammar
