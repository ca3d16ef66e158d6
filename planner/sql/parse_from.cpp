#include "planner/sql/grammar.h"
#include "runtime/text.h"

namespace jaldi::grammar {
namespace {

/// What follows TABLE in "TABLE (VALUES ...)".
ast::Values parenthesised_values(TokenStream& in) {
  const NestingLevel level = in.nest();
  in.expect("(");
  ast::Values values = values_clause(in);
  in.expect(")");
  return values;
}

/// What follows LATERAL TABLE: rows that may name the columns before them.
ast::LateralView lateral_values(TokenStream& in) {
  const Span start = in.peek().span;
  std::vector<ast::Expression> rows;
  for (ast::Values::Row& row : parenthesised_values(in).rows)
    rows.push_back(make_call(in, row.span, "struct", std::move(row.values)));
  ast::LateralView view{
      make_call(in, start, "inline", operands_of(make_call(in, start, "array", std::move(rows))))};
  view.alias = alias(in);
  if (view.alias && in.at("(")) view.column_aliases = column_names(in);
  return view;
}

/// What follows LATERAL VIEW.
ast::LateralView lateral_call(TokenStream& in) {
  ast::LateralView view{.outer = in.accept("outer")};
  if (!in.at("(", 1)) in.fail("a call of a table function");
  view.call = function_call(in, in.peek().span);
  if (!in.at("as")) view.alias = alias(in);
  if (!in.accept("as")) return view;
  do {
    view.column_aliases.push_back(in.name("a column name"));
  } while (!in.at(", lateral") && in.accept(","));
  return view;
}

std::pair<std::string, std::string> read_property(TokenStream& in) {
  std::string key = in.string("a property's name").value;
  in.expect("=");
  return {std::move(key), in.string("a value").value};
}

ast::TableReference table_reference(TokenStream& in) {
  const Span start = in.peek().span;
  ast::TableReference table;
  if (in.at("( on", 1))
    in.refuse({in.peek().text}, "the partitioned table function " + to_upper(in.peek().text));
  if (at_files_by_path(in)) {
    table.source = files_by_path(in);
  } else if (at_parenthesised_query(in)) {
    in.expect("(");
    table.source = query(in);
    in.expect(")");
  } else if (in.at("table (")) {
    in.next();
    table.source =
        std::make_shared<const ast::Query>(ast::Query{.body = parenthesised_values(in), .span = start});
  } else if (in.accept("(")) {
    const NestingLevel level = in.nest();
    table.source = std::make_shared<const ast::From>(from_clause(in));
    in.expect(")");
  } else {
    table.source = table_name(in);
    if (in.at("(") && in.peek(1).kind == TokenKind::kString)
      table.properties = in.parenthesised_list(read_property);
  }
  table.span = in.span_from(start);
  table.sample = table_sample(in);
  table.alias = alias(in);
  if (table.alias && in.at("(")) table.column_aliases = column_names(in);
  if (!table.sample) table.sample = table_sample(in);
  table.lateral_views = lateral_views(in);
  return table;
}

std::optional<ast::JoinKind> join_kind(TokenStream& in) {
  using enum ast::JoinKind;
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

/// What follows UNIQUEJOIN.
ast::From unique_join(TokenStream& in) {
  ast::From from;
  do {
    const bool preserved = in.accept("preserve");
    const ast::TableName name = table_name(in);
    ast::TableReference table{.source = name, .span = name.span, .sample = table_sample(in)};
    table.alias = alias(in);
    from.unique_keys.push_back({preserved, in.parenthesised_list(expression)});
    if (from.unique_keys.back().keys.size() != from.unique_keys.front().keys.size())
      throw Error(ErrorCode::kInvalid, "all tables of a UNIQUEJOIN need as many keys",
                  in.span_from(name.span));
    (from.unique_keys.size() == 1 ? from.first : from.joins.emplace_back().right) = std::move(table);
    kJoinLimit.check(from.joins.size(), name.span);
  } while (in.accept(","));
  return from;
}

}  // namespace

ast::From from_clause(TokenStream& in) {
  if (in.accept("uniquejoin")) return unique_join(in);
  ast::From from{table_reference(in)};
  while (true) {
    const bool natural = in.accept("natural");
    const std::optional<ast::JoinKind> kind = join_kind(in);
    if (!kind && natural) in.fail("JOIN");
    if (!kind) return from;
    ast::Join& join = from.joins.emplace_back(*kind, table_reference(in));
    kJoinLimit.check(from.joins.size(), join.right.span);
    join.natural = natural;
    if (!natural && in.accept("on")) {
      join.on = expression(in);
    } else if (!natural && in.accept("using")) {
      join.using_columns = column_names(in);
    }
  }
}

std::vector<ast::LateralView> lateral_views(TokenStream& in) {
  std::vector<ast::LateralView> views;
  while (in.accept_any({"lateral", ", lateral"})) {
    if (!in.at_any({"view", "table"})) in.fail("VIEW or TABLE");
    views.push_back(in.next().text == "view" ? lateral_call(in) : lateral_values(in));
  }
  return views;
}

/// A path has one of these characters, so parquet.`sales` is still a table of database "parquet".
bool at_files_by_path(const TokenStream& in) {
  return in.at_any({"parquet .", "orc .", "csv .", "tsv .", "json .", "text .", "avro ."}) &&
         in.peek(2).kind == TokenKind::kQuotedName &&
         in.peek(2).text.find_first_of("/.") != std::string::npos;
}

ast::FilesByPath files_by_path(TokenStream& in) {
  ast::FilesByPath files{in.next().text};
  in.expect(".");
  files.path = in.next().text;
  return files;
}

ast::TableName table_name(TokenStream& in) {
  const ast::Identifier first = in.name("a table name");
  if (!in.accept(".")) return {.name = first.text, .span = first.span};
  std::string name = in.any_name("a table name").text;
  return {first.text, std::move(name), in.span_from(first.span)};
}

}  // namespace jaldi::grammar
