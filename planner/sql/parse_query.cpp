#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

using SetOperator = ast::SetOperations::Operator;

/// Whether a word that is not reserved begins the next clause instead of being an alias.
bool at_next_clause(const TokenStream& in) {
  if (in.at_any({"limit", "offset"})) return in.peek(1).kind == TokenKind::kNumber || in.at("-", 1);
  if (in.at("window")) return in.at("as", 2);
  return in.at_any({"sort by", "cluster by", "distribute by", "qualify", "minus", "natural", "anti join"});
}

/// How many tokens "t.*" or "database.t.*" has before its star, if a star comes next.
std::optional<std::size_t> tokens_before_star(const TokenStream& in) {
  std::size_t ahead = 0;
  while (in.at_name(ahead) && in.at(".", ahead + 1)) ahead += 2;
  return in.at("*", ahead) ? std::optional(ahead) : std::nullopt;
}

ast::SelectItem select_item(TokenStream& in) {
  const Span start = in.peek().span;
  ast::SelectItem item;
  if (tokens_before_star(in)) {
    while (!in.accept("*")) {
      item.star_qualifier += (item.star_qualifier.empty() ? "" : ".") + in.name("a table name").text;
      in.expect(".");
    }
  } else {
    item.value = expression(in);
    in.refuse({"as ("}, "a table function with several column aliases");
    item.alias = alias(in);
  }
  item.span = in.span_from(start);
  return item;
}

/// Whether the parenthesis that comes next holds a comma of its own.
bool at_parenthesised_list(const TokenStream& in) {
  std::size_t depth = 0;
  for (std::size_t ahead = 0; in.peek(ahead).kind != TokenKind::kEnd; ++ahead) {
    if (depth == 1 && in.at(",", ahead)) return true;
    depth += in.at("(", ahead);
    depth -= depth > 0 && in.at(")", ahead);
    if (depth == 0) break;
  }
  return false;
}

std::vector<ast::Expression> group_by(TokenStream& in) {
  const auto refuse_grouping_sets = [&] {
    in.refuse({"grouping sets", "with rollup", "with cube"});
    if (in.at("(", 1)) in.refuse({"rollup", "cube"});
  };
  const auto key = [&](TokenStream&) {
    refuse_grouping_sets();
    return expression(in);
  };
  std::vector<ast::Expression> keys = at_parenthesised_list(in) ? in.parenthesised_list(key) : in.list(key);
  refuse_grouping_sets();
  return keys;
}

void select(TokenStream& in, ast::Select& node) {
  add_hints(in, node.hints);
  node.distinct = in.at("distinct");
  if (in.accept_any({"distinct", "all"})) add_hints(in, node.hints);
  in.refuse({"transform ("}, "TRANSFORM");
  node.items = in.list(select_item);
  if (in.accept("from")) node.from = from_clause(in);
  if (in.accept("where")) node.where = expression(in);
  if (in.accept("group by")) node.group_by = group_by(in);
  if (in.accept("having")) node.having = expression(in);
  in.refuse({"window", "qualify"});
}

ast::Values::Row values_row(TokenStream& in) {
  const Span start = in.peek().span;
  std::vector<ast::Expression> values = in.parenthesised_list(expression);
  return {std::move(values), in.span_from(start)};
}

/// An operand of a set operation.
std::shared_ptr<ast::Query> query_term(TokenStream& in) {
  const Span start = in.peek().span;
  auto term = std::make_shared<ast::Query>();
  in.refuse({"from"}, "a query that begins with FROM");
  if (in.accept("select")) {
    select(in, std::get<ast::Select>(term->body));
  } else if (in.accept("values")) {
    term->body = ast::Values{in.list(values_row)};
  } else if (in.accept("(")) {
    term->body = query(in);
    in.expect(")");
  } else {
    in.fail("SELECT");
  }
  term->span = in.span_from(start);
  return term;
}

std::optional<SetOperator> set_operator(TokenStream& in) {
  in.refuse({"intersect all", "except all", "minus all"});
  if (in.accept("union all")) return SetOperator::kUnionAll;
  if (in.accept_any({"union distinct", "union"})) return SetOperator::kUnion;
  if (in.accept_any({"intersect distinct", "intersect"})) return SetOperator::kIntersect;
  if (in.accept_any({"except distinct", "except", "minus distinct", "minus"})) return SetOperator::kExcept;
  return std::nullopt;
}

std::shared_ptr<ast::Query> set_operations(TokenStream& in) {
  std::shared_ptr<ast::Query> first = query_term(in);
  ast::SetOperations chain{first};
  while (true) {
    const Span start = in.peek().span;
    const std::optional<SetOperator> op = set_operator(in);
    if (!op) break;
    const Span span = in.span_from(start);
    chain.steps.push_back({*op, query_term(in), span});
  }
  if (chain.steps.empty()) return first;
  auto combined = std::make_shared<ast::Query>();
  combined->body = std::move(chain);
  return combined;
}

ast::Limit limit(TokenStream& in) {
  const std::uint64_t first = in.whole_number("a number of rows");
  if (in.accept(",")) return {.rows = in.whole_number("a number of rows"), .offset = first};
  return {.rows = first, .offset = in.accept("offset") ? in.whole_number("a number of rows") : 0};
}

ast::CommonTable common_table(TokenStream& in) {
  ast::CommonTable table{in.name("a name")};
  if (in.at("(")) table.columns = column_names(in);
  in.expect("as");
  in.expect("(");
  const NestingLevel level = in.nest();
  const Span start = in.peek().span;
  table.query = query_after_with(in, start, with_clause(in));
  in.expect(")");
  return table;
}

}  // namespace

ast::OrderItem order_item(TokenStream& in) {
  ast::OrderItem item{expression(in)};
  item.descending = in.accept("desc");
  if (!item.descending) in.accept("asc");
  if (in.accept("nulls")) {
    if (!in.at_any({"first", "last"})) in.fail("FIRST or LAST");
    item.nulls_first = in.next().text == "first";
  }
  return item;
}

bool at_query(const TokenStream& in, std::size_t ahead) {
  return in.at_any({"select", "with", "from", "values ("}, ahead);
}

bool at_parenthesised_query(const TokenStream& in) {
  std::size_t opened = 0;
  while (opened <= kNestingLimit.maximum && in.at("(", opened)) ++opened;
  if (opened == 0 || !at_query(in, opened)) return false;
  // In "((SELECT ...) x", x tells whether the outer parenthesis holds a query too.
  std::size_t depth = opened;
  for (std::size_t ahead = opened; opened > 1 && in.peek(ahead).kind != TokenKind::kEnd; ++ahead) {
    depth += in.at("(", ahead);
    if (!in.at(")", ahead) || --depth >= opened) continue;
    opened = depth;
    if (!in.at_any({")", "union", "intersect", "except", "minus", "order by", "limit"}, ahead + 1))
      return false;
  }
  return true;
}

std::vector<ast::CommonTable> with_clause(TokenStream& in) {
  if (in.at_name(2)) in.refuse({"with recursive"});
  return in.accept("with") ? in.list(common_table) : std::vector<ast::CommonTable>();
}

ast::QueryPointer query(TokenStream& in) {
  const NestingLevel level = in.nest();
  const Span start = in.peek().span;
  return query_after_with(in, start, with_clause(in));
}

ast::QueryPointer query_after_with(TokenStream& in, Span start, std::vector<ast::CommonTable> with) {
  std::shared_ptr<ast::Query> node = set_operations(in);
  node->with = std::move(with);
  if (in.accept("order by")) {
    node->order_by = at_parenthesised_list(in) ? in.parenthesised_list(order_item) : in.list(order_item);
  }
  in.refuse({"sort by", "cluster by", "distribute by"});
  if (in.accept("limit")) node->limit = limit(in);
  in.refuse({"offset"}, "OFFSET without LIMIT");
  node->span = in.span_from(start);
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
