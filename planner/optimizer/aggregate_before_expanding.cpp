// Aggregate(Expand(x)) => Aggregate(Expand(Aggregate(x))). The lower aggregate groups by all that the
// projections and the upper keys read, so that only its groups are repeated for each grouping set.

#include <algorithm>
#include <ranges>

#include "planner/optimizer/rules.h"
#include "planner/optimizer/split_measures.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

constexpr double kLeastGroupingGain = 4;

// As with ROLLUP and CUBE: the groups of all keys are wanted anyway, so making them first costs nothing.
bool has_finest_set(const Plan& step) {
  const auto* expand = step.as<plan::Expand>();
  if (!expand) return true;
  const ColumnSet all = used_columns(step.node());
  return std::ranges::any_of(expand->projections, [&](const std::vector<Expr>& projection) {
    ColumnSet own;
    for (const Expr& value : projection) {
      if (value.is_column()) own.insert(value.column_id());
    }
    return own == all;
  });
}

// From `plan` down to the last Expand that has only filters and other Expands above it.
std::vector<Plan> expanding_steps(const Plan& plan) {
  std::vector<Plan> steps;
  for (Plan step = plan; step.as<plan::Expand>() || step.as<plan::Filter>(); step = step.input())
    steps.push_back(step);
  while (!steps.empty() && steps.back().as<plan::Filter>()) steps.pop_back();
  return steps;
}

std::optional<Plan> aggregate_first(const plan::Aggregate& aggregate, const std::vector<Plan>& steps,
                                    RuleContext& context) {
  std::vector<Plan::Node> readers{plan::Aggregate{.keys = aggregate.keys}};
  for (const Plan& step : steps) readers.push_back(step.node());
  ColumnSet read;
  for (const Plan::Node& reader : readers) {
    if (!is_deterministic(reader)) return std::nullopt;
    read.merge(used_columns(reader));
  }
  const Plan& input = steps.back().input();
  const ColumnSet own = output_set(input);
  if (!std::ranges::includes(own, used_columns(plan::Aggregate{.measures = aggregate.measures})))
    return std::nullopt;
  std::optional<SplitMeasures> split = split_measures(aggregate.measures, context.columns);
  if (!split) return std::nullopt;
  Plan result = group_by_columns(input, read, std::move(split->lower), context.columns);
  if (result.as<plan::Aggregate>()->keys.empty()) return std::nullopt;
  Estimator& estimator = context.estimator;
  if (!std::ranges::all_of(steps, has_finest_set) &&
      estimator.rows(input) < kLeastGroupingGain * estimator.rows(result))
    return std::nullopt;
  for (const Plan& step : steps | std::views::reverse) result = step.with_inputs({result});
  return with_columns(Plan(plan::Aggregate{aggregate.keys, std::move(split->upper)}, {result}),
                      std::move(split->results));
}

}  // namespace

Plan aggregate_before_expanding(const Plan& plan, RuleContext& context) {
  return rewrite_bottom_up(plan, [&](const Plan& node) {
    const auto* aggregate = node.as<plan::Aggregate>();
    const std::vector<Plan> steps = aggregate ? expanding_steps(node.input()) : std::vector<Plan>();
    return steps.empty() ? node : aggregate_first(*aggregate, steps, context).value_or(node);
  });
}

}  // namespace jaldi
