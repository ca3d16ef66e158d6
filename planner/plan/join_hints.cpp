#include "planner/plan/join_hints.h"

#include <algorithm>

namespace jaldi {

JoinHints hints_of(const Plan& plan) {
  if (const auto* scan = plan.as<plan::Scan>()) return scan->hints;
  if (plan.inputs().empty()) return {};
  JoinHints hints = hints_of(plan.input());
  // The optimizer moves the joins of subqueries in WHERE beneath the joins that the user wrote.
  const auto* join = plan.as<plan::Join>();
  if (join && (!plan::yields_right_columns(join->type) || join->type == plan::JoinType::kSingle))
    return hints;
  for (std::size_t i = 1; i < plan.inputs().size() && !hints.empty(); ++i) {
    const JoinHints others = hints_of(plan.input(i));
    std::erase_if(hints, [&](const auto& hint) { return std::ranges::count(others, hint) == 0; });
  }
  return hints;
}

}  // namespace jaldi
