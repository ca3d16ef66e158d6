#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

/// Whether a word that is not reserved begins the next clause instead of being an alias.
bool at_next_clause(const TokenStream& in) {
  if (in.at_any({"limit", "offset"})) return in.peek(1).kind == TokenKind::kNumber || in.at("-", 1);
  if (at_map_or_reduce(in)) return true;
  if (in.at("window")) return in.at("as", 2);
  if (in.at("natural")) return in.at_any({"join", "inner", "left", "right", "full"}, 1);
  return in.at_any({"sort by", "cluster by", "distribute by", "qualify", "minus", "anti join"});
}

/// The last part of the dotted name that comes next, if that is in backticks.
std::optional<std::string> quoted_last_part(const TokenStream& in) {
  std::size_t ahead = 0;
  while (in.at_name(ahead) && in.at(".", ahead + 1)) ahead += 2;
  if (in.peek(ahead).kind != TokenKind::kQuotedName) return std::nullopt;
  return in.peek(ahead).text;
}

ast::SelectItem select_item(TokenStream& in) {
  ast::SelectItem item = select_value(in);
  if (!item.value) return item;
  if (in.at("as (")) {
    in.next();
    item.column_aliases = column_names(in);
  } else {
    item.alias = alias(in);
  }
  item.span = in.span_from(item.span);
  return item;
}

void select_list(TokenStream& in, ast::Select& node) {
  if (script_clause(in, /*after_select=*/false, node)) return;
  in.expect("select");
  add_hints(in, node.hints);
  if (script_clause(in, /*after_select=*/true, node)) return;
  node.distinct = in.at("distinct");
  if (in.accept_any({"distinct", "all"})) add_hints(in, node.hints);
  node.items = in.list(select_item);
}

}  // namespace

ast::SelectItem select_value(TokenStream& in) {
  const Span start = in.peek().span;
  ast::SelectItem item;
  if (const std::optional<ast::Star> all = star(in)) {
    item.star_qualifier = all->qualifier;
  } else {
    item.quoted_name = quoted_last_part(in);
    item.value = expression(in);
    if (!item.value->as<ast::ColumnName>()) item.quoted_name.reset();
  }
  item.span = in.span_from(start);
  return item;
}

void select_clauses(TokenStream& in, std::optional<ast::From> from, ast::Select& node) {
  select_list(in, node);
  node.from = !from && in.accept("from") ? from_clause(in) : std::move(from);
  node.lateral_views = lateral_views(in);
  if (in.accept("where")) node.where = expression(in);
  if (in.accept("group by")) node.group_by = group_by(in);
  if (in.accept("having")) node.having = expression(in);
  if (in.accept("window")) node.windows = in.list(named_window);
  if (in.accept("qualify")) node.qualify = expression(in);
}

ast::Values values_clause(TokenStream& in) {
  in.expect("values");
  ast::Values node;
  const auto value = [&](TokenStream&) {
    ast::Expression parsed = expression(in);
    if (node.rows.empty()) node.aliases.push_back(alias(in));
    return parsed;
  };
  do {
    const Span start = in.peek().span;
    std::vector<ast::Expression> values = in.parenthesised_list(value);
    node.rows.push_back({std::move(values), in.span_from(start)});
  } while (in.accept(","));
  return node;
}

std::optional<ast::Identifier> alias(TokenStream& in) {
  if (in.accept("as") || (in.at_name() && !at_next_clause(in))) return in.name("an alias");
  return std::nullopt;
}

std::vector<ast::Identifier> column_names(TokenStream& in) {
  return in.parenthesised_list([](TokenStream& stream) { return stream.name("a column name"); });
}

}  // namespace jaldi::grammar
