#include "planner/sql/definition_grammar.h"

namespace jaldi::grammar {
namespace {

void like_clause(TokenStream& in, ast::CreateTable& table) {
  if (in.at("file") && in.peek(2).kind == TokenKind::kString && !in.at_any({"location", "comment"}, 1)) {
    in.next();
    table.like_file = {in.name("a file format"), in.string("a path")};
  } else {
    table.like_table = table_name(in);
  }
}

void table_comment(TokenStream& in, ast::Properties& properties) {
  if (const std::optional<std::string> comment = comment_clause(in)) properties["comment"] = *comment;
}

ast::CreateTable create_table(TokenStream& in) {
  ast::CreateTable table{.temporary = in.accept("temporary")};
  in.refuse({"transactional", "managed"}, "a transactional table");
  table.external = in.accept("external");
  in.expect("table");
  table.if_not_exists = in.accept("if not exists");
  table.name = table_name(in);
  if (in.accept("like")) {
    like_clause(in, table);
  } else if (in.at("(")) {
    table.columns = column_definitions(in, &table.constraints);
  }
  table_comment(in, table.properties);
  in.refuse({"partitioned by spec"});
  if (!table.like_table && in.accept("partitioned by"))
    table.partition_columns = column_definitions(in, &table.constraints);
  if (in.accept("clustered by")) table.buckets = clustered_by(in);
  if (in.accept("skewed by")) table.skewed_by = skewed_by(in);
  if (in.accept("row format")) row_format(in, table.storage);
  in.refuse({"stored by"}, "a storage handler");
  if (in.accept("stored as")) stored_as(in, table.storage);
  table.location = location_clause(in);
  if (in.accept("tblproperties")) property_list(in, table.properties);
  if (!table.like_table && !table.like_file && in.accept("as")) table.query = query(in);
  return table;
}

ast::CreateView create_view(TokenStream& in, bool or_replace) {
  ast::CreateView view{.or_replace = or_replace, .if_not_exists = in.accept("if not exists")};
  view.name = table_name(in);
  if (in.at("(")) view.columns = column_definitions(in, nullptr);
  table_comment(in, view.properties);
  if (in.accept("partitioned on")) view.partition_columns = column_names(in);
  if (in.accept("tblproperties")) property_list(in, view.properties);
  in.expect("as");
  view_query(in, view);
  return view;
}

ast::CreateDatabase create_database(TokenStream& in) {
  ast::CreateDatabase database{.if_not_exists = in.accept("if not exists")};
  database.name = in.name("a database name");
  database.clauses.comment = comment_clause(in);
  database.clauses.location = location_clause(in);
  if (in.accept("managedlocation")) database.clauses.managed_location = in.string("a path");
  if (in.accept("with dbproperties")) property_list(in, database.clauses.properties);
  return database;
}

}  // namespace

ast::Statement create_statement(TokenStream& in) {
  if (in.accept("view")) return {create_view(in, /*or_replace=*/false)};
  if (in.accept("or replace view")) return {create_view(in, /*or_replace=*/true)};
  if (in.accept_any({"database", "schema"})) return {create_database(in)};
  in.refuse({"function", "temporary function"}, "CREATE FUNCTION");
  in.refuse({"materialized view", "index", "role", "remote database", "connector", "scheduled query",
             "resource plan"});
  if (!in.at_any({"table", "external", "temporary", "transactional", "managed"}))
    in.fail("TABLE, VIEW or DATABASE");
  return {create_table(in)};
}

ast::Statement drop_statement(TokenStream& in) {
  if (in.accept_any({"database", "schema"})) {
    ast::DropDatabase node{.if_exists = in.accept("if exists")};
    node.name = in.name("a database name");
    node.cascade = in.accept("cascade");
    if (!node.cascade) in.accept("restrict");
    return {node};
  }
  in.refuse({"function", "temporary function", "materialized view", "index", "role"});
  if (!in.at_any({"table", "view"})) in.fail("TABLE, VIEW or DATABASE");
  ast::DropTable node{.is_view = in.next().text == "view"};
  node.if_exists = in.accept("if exists");
  node.name = table_name(in);
  in.accept("purge");
  return {node};
}

void view_query(TokenStream& in, ast::CreateView& view) {
  view.query = query(in);
  view.query_text = in.source(view.query->span);
}

}  // namespace jaldi::grammar
