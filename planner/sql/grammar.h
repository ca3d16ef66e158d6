#pragma once

#include "planner/sql/token_stream.h"

// The rules that the parser's files share. Each reads from the stream's place, and leaves it after itself.

namespace jaldi::grammar {

// parse_expression.cpp
ast::Expression expression(TokenStream& in);
/// These two span from `start` to the stream's place, and check the limits.
ast::Expression make_node(TokenStream& in, Span start, ast::Expression::Node node,
                          std::vector<ast::Expression> operands = {});
ast::Expression make_call(TokenStream& in, Span start, std::string_view name,
                          std::vector<ast::Expression> operands);

/// Moves, where a braced list would copy whole trees.
template <typename... Expressions>
std::vector<ast::Expression> operands_of(Expressions... expressions) {
  std::vector<ast::Expression> operands;
  (operands.push_back(std::move(expressions)), ...);
  return operands;
}

// parse_primary.cpp
ast::Expression primary(TokenStream& in);
/// "(query)", which becomes the query of `node`.
ast::Expression subquery(TokenStream& in, Span start, ast::Subquery node,
                         std::vector<ast::Expression> operands = {});

// parse_call.cpp
/// "name(arguments)", and the calls that have a syntax of their own, such as EXTRACT.
ast::Expression function_call(TokenStream& in, Span start);
/// Takes "*" or "t.*" if one comes next.
std::optional<ast::Star> star(TokenStream& in);

// parse_literal.cpp
ast::Literal number(const Token& token, bool negative);
/// Takes a unit such as DAY or YEAR TO MONTH if one comes next, and gives `amount` of it; else `amount`.
ast::Expression with_interval_unit(TokenStream& in, Span start, ast::Expression amount);
bool at_interval_unit(const TokenStream& in, std::size_t ahead = 0);
/// Takes a string such as _UTF-8 0xC3A9 if one comes next.
std::optional<ast::Literal> string_with_charset(TokenStream& in);

// parse_type.cpp
Type data_type(TokenStream& in);
bool at_type(const TokenStream& in, std::size_t ahead = 0);
/// The type that a word names without parameters.
std::optional<Type> simple_type(std::string_view word);

// parse_query.cpp
/// Whether a query begins there, other than one in parentheses.
bool at_query(const TokenStream& in, std::size_t ahead = 0);
/// Whether "(" comes next and holds a query, as opposed to an expression or join that begins with one.
bool at_parenthesised_query(const TokenStream& in);
std::vector<ast::CommonTable> with_clause(TokenStream& in);
ast::QueryPointer query(TokenStream& in);
ast::QueryPointer query_after_with(TokenStream& in, Span start, std::vector<ast::CommonTable> with);
/// The rest of a query of which "FROM ..." has been read.
ast::QueryPointer query_after_from(TokenStream& in, Span start, std::vector<ast::CommonTable> with,
                                   ast::From from);
/// "SELECT ... [LATERAL VIEW ...] [WHERE ...] ... [LIMIT ...]" over `from`: one branch of a multi-insert.
ast::QueryPointer query_over(TokenStream& in, ast::From from);
ast::OrderItem order_item(TokenStream& in);
/// "a, b" or "(a, b)"
std::vector<ast::Expression> key_list(TokenStream& in);
/// ORDER BY, CLUSTER BY, DISTRIBUTE BY and SORT BY, if they come next.
void arrangement(TokenStream& in, ast::Arrangement& node);

// parse_window.cpp
/// What follows OVER.
ast::Expression window_specification(TokenStream& in, Span start, ast::Expression call);
/// "name AS (...)"
ast::NamedWindow named_window(TokenStream& in);

// parse_select.cpp
/// From SELECT to HAVING. With `from`, it has no FROM clause of its own.
void select_clauses(TokenStream& in, std::optional<ast::From> from, ast::Select& node);
ast::SelectItem select_value(TokenStream& in);
ast::Values values_clause(TokenStream& in);
std::optional<ast::Identifier> alias(TokenStream& in);
/// "(a, b)"
std::vector<ast::Identifier> column_names(TokenStream& in);

// parse_script.cpp
/// Takes "MAP ... USING ..." or the same with REDUCE, or after SELECT with TRANSFORM, if that comes next.
bool script_clause(TokenStream& in, bool after_select, ast::Select& node);
bool at_map_or_reduce(const TokenStream& in, std::size_t ahead = 0);

// parse_hints.cpp
/// Adds those in the comments that precede the next token.
void add_hints(const TokenStream& in, std::vector<ast::Hint>& hints);

// parse_group_by.cpp: what follows GROUP BY.
ast::GroupBy group_by(TokenStream& in);

// parse_from.cpp
/// What follows FROM.
ast::From from_clause(TokenStream& in);
std::optional<ast::TableSample> table_sample(TokenStream& in);
std::vector<ast::LateralView> lateral_views(TokenStream& in);
ast::TableName table_name(TokenStream& in);
bool at_files_by_path(const TokenStream& in);
ast::FilesByPath files_by_path(TokenStream& in);

}  // namespace jaldi::grammar
