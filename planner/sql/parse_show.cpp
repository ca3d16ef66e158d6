#include "planner/sql/definition_grammar.h"
#include "runtime/text.h"

namespace jaldi::grammar {
namespace {

std::optional<ast::Text> name_pattern(TokenStream& in) {
  const bool is_announced = in.accept("like");
  if (in.at_name()) {
    const ast::Identifier name = in.name("a pattern");
    return ast::Text{name.text, name.span};
  }
  if (is_announced || in.peek().kind == TokenKind::kString) return in.string("a pattern");
  return std::nullopt;
}

ast::ShowTables show_tables(TokenStream& in, ast::ShowTables node) {
  if (in.accept_any({"in", "from"})) node.database = in.name("a database name");
  if (in.accept("where")) {
    if (in.name("table_type").text != "table_type")
      throw Error(ErrorCode::kUnsupported, "SHOW TABLES can test only table_type");
    in.expect("=");
    node.type = to_upper(in.string("a type of table").value);
  } else {
    node.pattern = name_pattern(in);
  }
  if (node.detail == ast::ShowTables::Detail::kStatus) node.partition = partition_clause(in);
  return node;
}

ast::ShowPartitions::Key partition_order(TokenStream& in) {
  const ast::OrderItem item = order_item(in);
  return {{std::string(in.source(item.value.span)), item.value.span}, item.descending, item.nulls_first};
}

ast::ShowPartitions show_partitions(TokenStream& in) {
  ast::ShowPartitions node{table_name(in), partition_clause(in)};
  if (in.accept("where")) node.where = expression_source(in);
  if (in.accept("order by")) node.order_by = in.list(partition_order);
  if (in.accept("limit")) node.limit = in.whole_number("a number of partitions");
  return node;
}

ast::ShowColumns show_columns(TokenStream& in) {
  ast::ShowColumns node{.sorted = in.accept("sorted")};
  in.expect("columns");
  if (!in.accept_any({"from", "in"})) in.fail("FROM or IN");
  node.table = table_name(in);
  if (node.table.database.empty() && in.accept_any({"from", "in"}))
    node.table.database = in.name("a database name").text;
  node.pattern = name_pattern(in);
  return node;
}

ast::ShowProperties show_properties(TokenStream& in) {
  ast::ShowProperties node{table_name(in)};
  if (in.accept("(")) {
    node.key = in.string("a property's key");
    in.expect(")");
  }
  return node;
}

/// Whether the word is followed by a name, and so is no table's name itself.
bool accept_modifier(TokenStream& in, std::string_view word) {
  const bool is_last = in.peek(1).kind == TokenKind::kEnd || in.at_any({".", "partition"}, 1);
  return !is_last && in.accept(word);
}

/// The name may be a keyword or an operator.
ast::Statement describe_function(TokenStream& in) {
  const bool extended = in.accept("extended");
  if (in.peek().kind == TokenKind::kEnd) in.fail("a function's name");
  return {ast::DescribeFunction{to_lower(in.next().text), extended}};
}

ast::Identifier member_name(TokenStream& in) {
  if (in.peek().kind != TokenKind::kString) return in.any_name("a column name");
  const ast::Text text = in.string("a member");
  return {to_lower(text.value), text.span};
}

}  // namespace

ast::Statement show_statement(TokenStream& in) {
  using enum ast::ShowTables::Detail;
  if (in.accept_any({"databases", "schemas"})) return {ast::ShowDatabases{name_pattern(in)}};
  if (in.accept("tables")) return {show_tables(in, {kName})};
  if (in.accept("views")) return {show_tables(in, {.type = "VIRTUAL_VIEW"})};
  if (in.accept("extended tables")) return {show_tables(in, {kType})};
  if (in.accept("table extended")) return {show_tables(in, {kStatus})};
  if (in.accept("partitions")) return {show_partitions(in)};
  if (in.at_any({"columns", "sorted"})) return {show_columns(in)};
  if (in.accept("tblproperties")) return {show_properties(in)};
  if (in.accept_any({"create table", "create view"})) return {ast::ShowCreateTable{table_name(in)}};
  if (in.accept_any({"create database", "create schema"}))
    return {ast::ShowCreateDatabase{in.name("a database name")}};
  if (in.accept("functions")) return {ast::ShowFunctions{name_pattern(in)}};
  in.refuse({"locks", "conf", "compactions", "transactions", "materialized views", "grant", "roles", "role",
             "principals", "current roles", "connectors"},
            "SHOW " + to_upper(in.peek().text));
  in.fail("TABLES, DATABASES, PARTITIONS, COLUMNS, CREATE TABLE or the like");
}

ast::Statement describe_statement(TokenStream& in) {
  using enum ast::Describe::Style;
  if (accept_modifier(in, "function")) return describe_function(in);
  if (accept_modifier(in, "database") || accept_modifier(in, "schema")) {
    const bool extended = accept_modifier(in, "extended");
    return {ast::DescribeDatabase{in.name("a database name"), extended}};
  }
  ast::Describe node{accept_modifier(in, "extended")    ? kExtended
                     : accept_modifier(in, "formatted") ? kFormatted
                                                        : kPlain};
  if (at_files_by_path(in)) {
    node.files = files_by_path(in);
    return {node};
  }
  node.table = table_name(in);
  node.partition = partition_clause(in);
  if (in.peek().kind == TokenKind::kEnd) return {node};
  do {
    node.column.push_back(member_name(in));
  } while (in.accept("."));
  return {node};
}

}  // namespace jaldi::grammar
