// sum(CASE WHEN a THEN x END), sum(CASE WHEN b THEN x END), ... => the same over sum(x) for each group of the
// keys and of the columns that the conditions read. A report's columns then cost one sum a row between them.

#include "planner/optimizer/rules.h"
#include "planner/optimizer/split_measures.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

constexpr double kLeastRowsPerGroup = 16;
// Beyond this, finding a row's group costs more than the measures that it saves.
constexpr double kMostGroups = 500'000;

std::optional<Plan> branch_later(const Plan& plan, RuleContext& context) {
  const plan::Aggregate& aggregate = *plan.as<plan::Aggregate>();
  ColumnTable& columns = context.columns;
  ColumnSet tested;
  std::size_t branching = 0;
  for (const plan::Measure& measure : aggregate.measures) {
    const std::vector<Expr> conditions = branch_conditions(measure.call);
    for (const Expr& condition : conditions) add_columns(condition, tested);
    branching += conditions.empty() ? 0 : 1;
  }
  if (branching < 2 || !is_deterministic(plan.node())) return std::nullopt;
  std::optional<SplitMeasures> split = split_measures(aggregate.measures, columns, tested);
  if (!split || split->lower.size() >= aggregate.measures.size()) return std::nullopt;

  ColumnSet grouped = used_columns(plan::Aggregate{.keys = aggregate.keys});
  grouped.merge(tested);
  const Plan lower = group_by_columns(plan.input(), grouped, std::move(split->lower), columns);
  const double groups = context.estimator.rows(lower);
  if (grouped.empty() || groups > kMostGroups ||
      groups * kLeastRowsPerGroup > context.estimator.rows(plan.input()))
    return std::nullopt;
  return with_columns(Plan(plan::Aggregate{aggregate.keys, std::move(split->upper)}, {lower}),
                      std::move(split->results));
}

}  // namespace

Plan aggregate_before_branching(const Plan& plan, RuleContext& context) {
  return rewrite_bottom_up(plan, [&](const Plan& node) {
    return node.as<plan::Aggregate>() ? branch_later(node, context).value_or(node) : node;
  });
}

}  // namespace jaldi
