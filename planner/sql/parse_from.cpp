#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

/// A table's name cannot hold these characters, so parquet.`sales` is still a table of database "parquet".
bool at_files_by_path(const TokenStream& in) {
  return in.at_any({"parquet .", "orc .", "csv .", "json .", "text .", "avro ."}) &&
         in.peek(2).kind == TokenKind::kQuotedName &&
         in.peek(2).text.find_first_of("/.") != std::string::npos;
}

ast::TableReference table_reference(TokenStream& in) {
  const Span start = in.peek().span;
  ast::TableReference table;
  in.refuse({"lateral", "unnest (", "table ("}, "a table function in FROM");
  if (at_files_by_path(in)) {
    ast::FilesByPath files{in.next().text};
    in.expect(".");
    files.path = in.next().text;
    table.source = std::move(files);
  } else if (at_parenthesised_query(in)) {
    in.expect("(");
    table.source = query(in);
    in.expect(")");
  } else if (in.accept("(")) {
    const NestingLevel level = in.nest();
    table.source = std::make_shared<const ast::From>(from_clause(in));
    in.expect(")");
  } else {
    table.source = table_name(in);
  }
  table.span = in.span_from(start);
  table.sample = table_sample(in);
  table.alias = alias(in);
  if (table.alias && in.at("(")) table.column_aliases = column_names(in);
  if (!table.sample) table.sample = table_sample(in);
  in.refuse({"lateral view"});
  return table;
}

std::optional<ast::JoinKind> join_kind(TokenStream& in) {
  using enum ast::JoinKind;
  in.refuse({"natural"}, "NATURAL JOIN");
  in.refuse({"lateral view"});
  if (in.accept_any({",", "join"})) return kInner;
  std::optional<ast::JoinKind> kind;
  if (in.accept_any({"inner", "cross"})) {
    kind = kInner;
  } else if (in.accept("left semi")) {
    kind = kSemi;
  } else if (in.accept_any({"left anti", "anti"})) {
    kind = kAnti;
  } else if (in.accept_any({"left outer", "left"})) {
    kind = kLeft;
  } else if (in.accept_any({"right outer", "right"})) {
    kind = kRight;
  } else if (in.accept_any({"full outer", "full"})) {
    kind = kFull;
  }
  if (kind) in.expect("join");
  return kind;
}

}  // namespace

ast::From from_clause(TokenStream& in) {
  ast::From from{table_reference(in)};
  while (const std::optional<ast::JoinKind> kind = join_kind(in)) {
    ast::Join& join = from.joins.emplace_back(*kind, table_reference(in));
    kJoinLimit.check(from.joins.size(), join.right.span);
    if (in.accept("on")) {
      join.on = expression(in);
    } else if (in.accept("using")) {
      join.using_columns = column_names(in);
    }
  }
  return from;
}

ast::TableName table_name(TokenStream& in) {
  const ast::Identifier first = in.name("a table name");
  if (!in.accept(".")) return {.name = first.text, .span = first.span};
  std::string name = in.any_name("a table name").text;
  return {first.text, std::move(name), in.span_from(first.span)};
}

}  // namespace jaldi::grammar
