#include "planner/sql/parser.h"

#include <algorithm>

#include "planner/sql/grammar.h"
#include "runtime/text.h"

namespace jaldi {
namespace grammar {
namespace {

ast::PartitionSpec::Column partition_column(TokenStream& in) {
  ast::PartitionSpec::Column column{in.name("a column name")};
  if (in.accept("=")) column.value = expression(in);
  return column;
}

/// Empty if there is no such clause.
ast::PartitionSpec partition_clause(TokenStream& in) {
  const Span start = in.peek().span;
  ast::PartitionSpec spec;
  if (in.accept("partition")) spec.columns = in.parenthesised_list(partition_column);
  spec.span = in.span_from(start);
  return spec;
}

ast::Insert insert(TokenStream& in, std::vector<ast::CommonTable> with) {
  ast::Insert node{.with = std::move(with), .overwrite = in.accept("overwrite")};
  if (node.overwrite) {
    in.refuse({"directory", "local directory"}, "INSERT OVERWRITE DIRECTORY");
    in.expect("table");
  } else {
    if (!in.accept("into")) in.fail("INTO or OVERWRITE");
    in.accept("table");
  }
  node.table = table_name(in);
  node.partition = partition_clause(in);
  in.refuse({"if not exists"}, "INSERT with IF NOT EXISTS");
  if (in.at("(") && !at_parenthesised_query(in)) node.columns = column_names(in);
  node.query = query(in);
  return node;
}

ast::Statement query_or_insert(TokenStream& in) {
  const Span start = in.peek().span;
  std::vector<ast::CommonTable> with = with_clause(in);
  if (in.accept("insert")) return {insert(in, std::move(with))};
  return {query_after_with(in, start, std::move(with))};
}

ast::Statement drop(TokenStream& in) {
  if (in.accept_any({"database", "schema"})) {
    ast::DropDatabase node{.if_exists = in.accept("if exists")};
    node.name = in.name("a database name");
    node.cascade = in.accept("cascade");
    if (!node.cascade) in.accept("restrict");
    return {node};
  }
  in.refuse({"function", "temporary function", "temporary macro", "materialized view", "index", "role"});
  if (!in.at_any({"table", "view"})) in.fail("TABLE, VIEW or DATABASE");
  ast::DropTable node{.is_view = in.next().text == "view"};
  node.if_exists = in.accept("if exists");
  node.name = table_name(in);
  in.accept("purge");
  return {node};
}

ast::Statement alter_table(TokenStream& in, Span start) {
  ast::AddPartitions node{table_name(in)};
  if (!in.at_any({"add partition", "add if not exists"})) {
    throw Error(ErrorCode::kUnsupported, "ALTER TABLE is supported only with ADD PARTITION",
                Span{start.begin, in.peek().span.end});
  }
  in.expect("add");
  node.if_not_exists = in.accept("if not exists");
  do {
    if (!in.at("partition")) in.fail("PARTITION");
    node.partitions.push_back({partition_clause(in), location_clause(in)});
  } while (in.accept(",") || in.at("partition"));
  return {node};
}

ast::Statement load_data(TokenStream& in) {
  ast::LoadData node{.local = in.accept("local")};
  in.expect("inpath");
  node.path = in.string("a path");
  node.overwrite = in.accept("overwrite");
  in.expect("into table");
  node.table = table_name(in);
  node.partition = partition_clause(in);
  if (in.accept("inputformat")) {
    node.source_format = {.input_format = in.string("an InputFormat class")};
    in.expect("serde");
    node.source_format->serde = in.string("a SerDe class");
  }
  return {node};
}

ast::Statement repair(TokenStream& in) {
  in.refuse({"table"}, "MSCK without REPAIR");
  in.expect("repair table");
  const ast::RepairTable node{table_name(in)};
  in.refuse({"drop partitions", "sync partitions"});
  in.accept("add partitions");
  return {node};
}

std::optional<ast::Text> name_pattern(TokenStream& in) {
  if (in.accept("like") || in.peek().kind == TokenKind::kString) return in.string("a pattern");
  return std::nullopt;
}

ast::Statement show(TokenStream& in) {
  if (in.accept_any({"databases", "schemas"})) return {ast::ShowDatabases{name_pattern(in)}};
  if (in.accept("partitions")) return {ast::ShowPartitions{table_name(in), partition_clause(in)}};
  if (in.accept("functions")) return {ast::ShowFunctions{name_pattern(in)}};
  if (in.accept("tables")) {
    ast::ShowTables node;
    if (in.accept_any({"in", "from"})) node.database = in.name("a database name");
    node.pattern = name_pattern(in);
    return {node};
  }
  in.refuse({"create table", "create database", "columns", "views", "tblproperties", "table extended",
             "locks", "conf", "compactions", "transactions", "materialized views", "grant", "roles"},
            "SHOW " + to_upper(in.peek().text));
  in.fail("TABLES, DATABASES or PARTITIONS");
}

/// The name may be a keyword or an operator.
ast::Statement describe_function(TokenStream& in) {
  const bool extended = in.accept("extended");
  if (in.peek().kind == TokenKind::kEnd) in.fail("a function's name");
  return {ast::DescribeFunction{to_lower(in.next().text), extended}};
}

ast::Statement describe(TokenStream& in) {
  if (in.accept("function")) return describe_function(in);
  if (in.peek(1).kind != TokenKind::kEnd && !in.at(".", 1)) {
    in.refuse({"formatted", "extended", "database", "schema"}, "DESCRIBE " + to_upper(in.peek().text));
  }
  return {ast::Describe{table_name(in)}};
}

ast::Statement statement(TokenStream& in);

ast::Statement explain(TokenStream& in) {
  using enum ast::Explain::Mode;
  const NestingLevel level = in.nest();
  ast::Explain node{kPlan};
  // Hive's other words choose among views of its own plan, and all show the DAG here.
  while (!in.at("analyze table") &&
         in.at_any({"analyze",       "dot",     "extended", "formatted",      "dependency",
                    "authorization", "logical", "ast",      "locks",          "ddl",
                    "cbo",           "cost",    "joincost", "reoptimization", "debug",
                    "vectorization", "only",    "summary",  "operator",       "expression",
                    "detail"})) {
    if (in.at_any({"analyze", "dot"})) node.mode = in.at("dot") ? kDot : kAnalyze;
    in.next();
  }
  node.statement = std::make_shared<const ast::Statement>(statement(in));
  return {node};
}

ast::Statement statement(TokenStream& in) {
  const Span start = in.peek().span;
  if (at_query(in) || in.at_any({"(", "insert"})) return query_or_insert(in);
  if (in.accept("create")) return create_statement(in);
  if (in.accept("drop")) return drop(in);
  if (in.accept("alter table")) return alter_table(in, start);
  if (in.accept("load data")) return load_data(in);
  if (in.accept("msck")) return repair(in);
  if (in.accept("use")) return {ast::Use{in.name("a database name")}};
  if (in.accept("show")) return show(in);
  if (in.accept_any({"describe", "desc"})) return describe(in);
  if (in.accept("explain")) return explain(in);
  in.refuse({"alter view", "alter database", "alter schema", "alter", "update", "delete", "merge", "truncate",
             "analyze", "export", "import", "grant", "revoke", "lock", "unlock", "start transaction",
             "commit", "rollback"});
  in.fail("a statement");
}

}  // namespace
}  // namespace grammar

ast::Statement parse_statement(std::string_view sql) {
  TokenStream in(sql);
  ast::Statement node = grammar::statement(in);
  in.expect_end();
  return node;
}

ast::QueryPointer parse_query(std::string_view sql) {
  TokenStream in(sql);
  ast::QueryPointer node = grammar::query(in);
  in.expect_end();
  return node;
}

ast::SelectItem parse_named_expression(std::string_view sql) {
  TokenStream in(sql);
  ast::SelectItem item{grammar::expression(in)};
  if (in.accept("as")) {
    const Token& token = in.peek();
    item.alias = in.any_name("an alias");
    item.alias->text = token.kind == TokenKind::kWord ? in.source(token.span) : token.text;
  }
  if (in.peek().kind != TokenKind::kEnd) in.fail("the end of the expression");
  return item;
}

}  // namespace jaldi
