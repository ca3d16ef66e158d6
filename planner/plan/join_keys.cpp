#include "planner/plan/join_keys.h"

#include "operators/expression/logic.h"

namespace jaldi {

std::optional<EquiKey> as_join_key(const Expr& term, const ColumnSet& left, const ColumnSet& right) {
  const bool null_safe = term.is_call(calls::kNullSafeEqual);
  if ((!null_safe && !term.is_call(calls::kEqual)) || !term.is_deterministic()) return std::nullopt;
  const auto belongs_to = [](const Expr& side, const ColumnSet& input) {
    return names_any(side, input) && names_only(side, input);
  };
  const Expr& first = term.arguments()[0];
  const Expr& second = term.arguments()[1];
  if (first.type() != second.type()) return std::nullopt;
  if (belongs_to(first, left) && belongs_to(second, right)) return EquiKey{first, second, null_safe};
  if (belongs_to(second, left) && belongs_to(first, right)) return EquiKey{second, first, null_safe};
  return std::nullopt;
}

JoinTerms split_join_condition(const Plan& join) {
  const ColumnSet left = output_set(join.input(0));
  const ColumnSet right = output_set(join.input(1));
  JoinTerms terms;
  for (const Expr& term : split_and(join.as<plan::Join>()->condition)) {
    if (auto key = as_join_key(term, left, right)) {
      terms.keys.push_back(std::move(*key));
    } else {
      terms.residual.push_back(term);
    }
  }
  return terms;
}

}  // namespace jaldi
