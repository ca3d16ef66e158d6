#include "planner/optimizer/simplify_logic.h"

#include <algorithm>

#include "operators/expression/logic.h"
#include "planner/optimizer/predicates.h"

namespace jaldi {
namespace {

bool is_literal(const Expr& expr, bool truth) { return expr == Expr::boolean(truth); }
bool contains(const std::vector<Expr>& terms, const Expr& term) {
  return std::ranges::find(terms, term) != terms.end();
}

Expr simplify_logic(const Expr& expr);

// (a AND b) OR (a AND c) => a AND (b OR c), so that `a` can be a join key or reach a scan.
Expr simplify_or(const Expr& expr) {
  std::vector<std::vector<Expr>> alternatives;
  for (const Expr& alternative : split_or(expr)) {
    const Expr simple = simplify_logic(alternative);
    if (!is_literal(simple, false)) alternatives.push_back(split_and(simple));
  }
  if (alternatives.empty()) return Expr::boolean(false);
  std::vector<Expr> shared = alternatives.front();
  std::erase_if(shared, [&](const Expr& term) {
    return !term.is_deterministic() ||
           !std::ranges::all_of(alternatives, [&](const auto& terms) { return contains(terms, term); });
  });
  std::vector<Expr> remainders;
  for (std::vector<Expr>& terms : alternatives) {
    std::erase_if(terms, [&](const Expr& term) { return contains(shared, term); });
    if (terms.empty()) return make_and(std::move(shared));
    remainders.push_back(make_and(std::move(terms)));
  }
  shared.push_back(make_or(std::move(remainders)));
  return make_and(std::move(shared));
}

Expr simplify_and(const Expr& expr) {
  std::vector<Expr> terms;
  for (const Expr& term : split_and(expr)) {
    const Expr simple = simplify_logic(term);
    if (is_literal(simple, false)) return simple;
    std::ranges::move(split_and(simple), std::back_inserter(terms));
  }
  return make_and(std::move(terms));
}

Expr simplify_logic(const Expr& expr) {
  if (expr.is_call(calls::kAnd)) return simplify_and(expr);
  if (expr.is_call(calls::kOr)) return simplify_or(expr);
  if (expr.is_call(calls::kNot) && expr.arguments()[0].is_call(calls::kNot)) {
    return simplify_logic(expr.arguments()[0].arguments()[0]);
  }
  return expr;
}

Expr with_false_for_null(const Expr& condition) {
  if (is_never_true(condition)) return Expr::boolean(false);
  if (!condition.is_call(calls::kAnd) && !condition.is_call(calls::kOr)) return condition;
  std::vector<Expr> arguments;
  for (const Expr& argument : condition.arguments()) arguments.push_back(with_false_for_null(argument));
  return condition.with_arguments(std::move(arguments));
}

}  // namespace

Expr simplified(const Expr& expr) { return simplify_logic(fold_constants(expr)); }

Expr simplified_condition(const Expr& condition) {
  return simplify_logic(with_false_for_null(fold_constants(condition)));
}

}  // namespace jaldi
