#include "planner/sql/parser.h"

#include <algorithm>

#include "planner/sql/definition_grammar.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace grammar {
namespace {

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
                    "detail",        "rewrite"})) {
    if (in.at_any({"analyze", "dot"})) node.mode = in.at("dot") ? kDot : kAnalyze;
    in.next();
  }
  node.statement = std::make_shared<const ast::Statement>(statement(in));
  return {node};
}

ast::Statement statement(TokenStream& in) {
  if (at_query(in) || in.at_any({"(", "insert"})) return query_or_insert(in);
  if (in.accept("create")) return create_statement(in);
  if (in.accept("drop")) return drop_statement(in);
  if (in.accept("alter")) return alter_statement(in);
  if (in.accept("load data")) return load_statement(in);
  if (in.accept("msck")) return repair_statement(in);
  if (in.accept("truncate")) return truncate_statement(in);
  if (in.accept("analyze")) return analyze_statement(in);
  if (in.accept("use")) return {ast::Use{in.name("a database name")}};
  if (in.accept("show")) return show_statement(in);
  if (in.accept_any({"describe", "desc"})) return describe_statement(in);
  if (in.accept("explain")) return explain(in);
  in.refuse({"update", "delete", "merge", "export", "import", "grant", "revoke", "lock", "unlock",
             "start transaction", "commit", "rollback"});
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

ast::Statement parse_statement(std::string_view sql, const Settings& settings) {
  const bool is_standard = equals_ignoring_case(settings.get(settings::kQuotedIdentifiers), "standard");
  return is_standard ? parse_statement(with_backticks(sql)) : parse_statement(sql);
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
