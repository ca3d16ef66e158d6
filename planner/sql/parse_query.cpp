#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

using SetOperator = ast::SetOperations::Operator;

/// Whether the parenthesis that comes next holds a comma of its own, and no query.
bool at_parenthesised_list(const TokenStream& in) {
  if (at_parenthesised_query(in)) return false;
  std::size_t depth = 0;
  for (std::size_t ahead = 0; in.peek(ahead).kind != TokenKind::kEnd; ++ahead) {
    if (depth == 1 && in.at(",", ahead)) return true;
    depth += in.at("(", ahead);
    depth -= depth > 0 && in.at(")", ahead);
    if (depth == 0) break;
  }
  return false;
}

template <typename Parse>
auto list_with_optional_parentheses(TokenStream& in, Parse parse_item) {
  return at_parenthesised_list(in) ? in.parenthesised_list(parse_item) : in.list(parse_item);
}

std::uint64_t row_count(TokenStream& in) { return in.whole_number("a number of rows"); }

void limit(TokenStream& in, std::optional<ast::Limit>& node) {
  if (in.accept("limit")) {
    node = ast::Limit{row_count(in)};
    if (in.accept(",")) {
      node = ast::Limit{.rows = row_count(in), .offset = node->rows};
    } else if (in.accept("offset")) {
      node->offset = row_count(in);
    }
  } else if (in.accept("offset")) {
    node = ast::Limit{.rows = INT64_MAX, .offset = row_count(in)};
  }
}

void closing_clauses(TokenStream& in, Span start, ast::Query& node) {
  if (node.arrangement.empty() && !node.limit) arrangement(in, node.arrangement);
  if (!node.limit) limit(in, node.limit);
  node.span = in.span_from(start);
}

/// Unlike a SELECT that comes first, it has closing clauses of its own even in a set operation.
std::shared_ptr<ast::Query> term_after_from(TokenStream& in, Span start, ast::From from) {
  auto term = std::make_shared<ast::Query>();
  select_clauses(in, std::move(from), std::get<ast::Select>(term->body));
  closing_clauses(in, start, *term);
  return term;
}

/// An operand of a set operation.
std::shared_ptr<ast::Query> query_term(TokenStream& in) {
  const Span start = in.peek().span;
  if (in.accept("from")) return term_after_from(in, start, from_clause(in));
  auto term = std::make_shared<ast::Query>();
  if (in.at("values")) {
    term->body = values_clause(in);
  } else if (in.accept("(")) {
    term->body = query(in);
    in.expect(")");
  } else {
    select_clauses(in, std::nullopt, std::get<ast::Select>(term->body));
  }
  term->span = in.span_from(start);
  return term;
}

std::optional<SetOperator> set_operator(TokenStream& in) {
  if (in.accept("union")) return SetOperator::kUnion;
  if (in.accept("intersect")) return SetOperator::kIntersect;
  if (in.accept_any({"except", "minus"})) return SetOperator::kExcept;
  return std::nullopt;
}

std::shared_ptr<ast::Query> set_operations(TokenStream& in, std::shared_ptr<ast::Query> first) {
  ast::SetOperations chain{first};
  while (true) {
    const Span start = in.peek().span;
    const std::optional<SetOperator> op = set_operator(in);
    if (!op) break;
    const bool all = in.at("all");
    in.accept_any({"all", "distinct"});
    const Span span = in.span_from(start);
    chain.steps.push_back({*op, all, query_term(in), span});
  }
  if (chain.steps.empty()) return first;
  auto combined = std::make_shared<ast::Query>();
  combined->body = std::move(chain);
  return combined;
}

ast::QueryPointer query_after_term(TokenStream& in, Span start, std::vector<ast::CommonTable> with,
                                   std::shared_ptr<ast::Query> first) {
  std::shared_ptr<ast::Query> node = set_operations(in, std::move(first));
  node->with = std::move(with);
  closing_clauses(in, start, *node);
  return node;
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

std::vector<ast::Expression> key_list(TokenStream& in) {
  return list_with_optional_parentheses(in, expression);
}

void arrangement(TokenStream& in, ast::Arrangement& node) {
  if (in.accept("order by")) {
    node = {.sort_by = list_with_optional_parentheses(in, order_item), .is_total = true};
  } else if (in.accept("cluster by")) {
    node = {.distribute_by = key_list(in)};
    // Whatever hive.default.nulls.last says.
    for (const ast::Expression& key : node.distribute_by) node.sort_by.push_back({key, false, true});
  } else {
    if (in.accept("distribute by")) node.distribute_by = key_list(in);
    if (in.accept("sort by")) node.sort_by = list_with_optional_parentheses(in, order_item);
  }
  if (!in.at_any({"order by", "cluster by", "distribute by", "sort by"})) return;
  throw Error(ErrorCode::kSyntax, "this clause cannot follow the one before it", in.peek().span,
              "write ORDER BY, or CLUSTER BY, or DISTRIBUTE BY and then SORT BY");
}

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
  return in.at_any({"select", "with", "from", "values ("}, ahead) || at_map_or_reduce(in, ahead);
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
    if (!in.at_any({")", "union", "intersect", "except", "minus", "order by", "sort by", "distribute by",
                    "cluster by", "limit"},
                   ahead + 1))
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
  return query_after_term(in, start, std::move(with), query_term(in));
}

ast::QueryPointer query_after_from(TokenStream& in, Span start, std::vector<ast::CommonTable> with,
                                   ast::From from) {
  return query_after_term(in, start, std::move(with), term_after_from(in, start, std::move(from)));
}

ast::QueryPointer query_over(TokenStream& in, ast::From from) {
  return term_after_from(in, in.peek().span, std::move(from));
}

}  // namespace jaldi::grammar
