#include "planner/optimizer/predicates.h"

#include <algorithm>
#include <array>

#include "operators/expression/logic.h"

namespace jaldi {
namespace {

bool is_null_with(const Expr& expr, const ColumnSet& nulls) {
  if (expr.is_column()) return nulls.contains(expr.column_id());
  if (expr.is_literal()) return expr.value().is_null();
  if (expr.is_call(calls::kIn)) return is_null_with(expr.arguments()[0], nulls);
  return expr.is_strict() && std::ranges::any_of(expr.arguments(), [&](const Expr& argument) {
           return is_null_with(argument, nulls);
         });
}

}  // namespace

bool rejects_nulls(const Expr& condition, const ColumnSet& columns) {
  const auto rejects = [&](const Expr& term) { return rejects_nulls(term, columns); };
  if (condition.is_call(calls::kAnd)) return std::ranges::any_of(condition.arguments(), rejects);
  if (condition.is_call(calls::kOr)) return std::ranges::all_of(condition.arguments(), rejects);
  if (condition.is_call(calls::kIsNotNull)) return is_null_with(condition.arguments()[0], columns);
  return is_null_with(condition, columns);
}

bool is_never_true(const Expr& condition) {
  return condition == Expr::boolean(false) || rejects_nulls(condition, {});
}

std::optional<Expr> implied_condition(const Expr& condition, const ColumnSet& columns) {
  if (!condition.is_call(calls::kOr) || !condition.is_deterministic()) return std::nullopt;
  std::vector<Expr> alternatives;
  for (const Expr& alternative : split_or(condition)) {
    std::vector<Expr> terms;
    for (const Expr& term : split_and(alternative)) {
      if (names_only(term, columns)) {
        terms.push_back(term);
      } else if (auto weaker = implied_condition(term, columns)) {
        terms.push_back(std::move(*weaker));
      }
    }
    if (terms.empty()) return std::nullopt;
    alternatives.push_back(make_and(std::move(terms)));
  }
  return make_or(std::move(alternatives));
}

std::optional<ColumnId> column_tested_by(const Expr& term) {
  constexpr std::array kTests{calls::kEqual,        calls::kLess,     calls::kLessEqual, calls::kGreater,
                              calls::kGreaterEqual, calls::kNotEqual, calls::kIn};
  if (std::ranges::none_of(kTests, [&](std::string_view test) { return term.is_call(test); }))
    return std::nullopt;
  const auto& arguments = term.arguments();
  const auto column = std::ranges::find_if(arguments, &Expr::is_column);
  if (column == arguments.end() ||
      std::ranges::count_if(arguments, &Expr::is_literal) + 1 != std::ssize(arguments)) {
    return std::nullopt;
  }
  return column->column_id();
}

bool equates_columns(const Expr& term) {
  return term.is_call(calls::kEqual) && std::ranges::all_of(term.arguments(), &Expr::is_column) &&
         term.arguments()[0].type() == term.arguments()[1].type() &&
         term.arguments()[0] != term.arguments()[1];
}

bool is_harmless(const Expr& value) {
  using namespace calls;
  constexpr std::array kHarmless{kAdd,     kSubtract,     kMultiply, kDivide,   kModulo, kNegate,
                                 kCast,    kCase,         kCoalesce, kAnd,      kOr,     kNot,
                                 kIsNull,  kIsNotNull,    kEqual,    kNotEqual, kLess,   kLessEqual,
                                 kGreater, kGreaterEqual, kIn};
  return value.is_column() || value.is_literal() ||
         (std::ranges::count(kHarmless, value.function_name()) > 0 &&
          std::ranges::all_of(value.arguments(), is_harmless));
}

}  // namespace jaldi
