// Aggregate(Join(a, b)) => Aggregate(Join(Aggregate(a), b)), where the measures read only `a`. The lower
// aggregate groups by all else that is read of `a`, and the upper one merges its results.

#include <algorithm>

#include "planner/optimizer/rules.h"
#include "planner/optimizer/split_measures.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

using plan::JoinType;

// An aggregate costs about as much a row as a join does, so it must shrink its input well. And a join with
// a table that stays in the cache costs less.
constexpr double kLeastReduction = 4;
constexpr double kLeastReductionOfCheapJoin = 100;
constexpr double kLeastOtherRows = 100'000;
// Grouping by the other side's strings costs several times what grouping by the join's key does.
constexpr double kLeastOtherRowsWithStrings = 10'000;

// Such a join may run bucket by bucket, with small tables, which the aggregate's shuffle would prevent.
bool reads_buckets(const Plan& plan) {
  if (plan.as<plan::Filter>()) return reads_buckets(plan.input());
  return plan.as<plan::Scan>() && plan.as<plan::Scan>()->table->bucketing;
}

// A row that an outer join adds is no row of `side`, so each measure must ignore it.
bool ignores_added_rows(const AggregateCall& call) {
  return std::ranges::any_of(call.arguments, &Expr::is_column);
}

bool can_aggregate_side(const plan::Aggregate& aggregate, const Plan& join, std::size_t side) {
  const JoinType type = join.as<plan::Join>()->type;
  if (type != JoinType::kInner && type != JoinType::kLeft) return false;
  const ColumnSet own = output_set(join.input(side));
  return std::ranges::all_of(aggregate.measures, [&](const plan::Measure& measure) {
    const auto reads_own = [&](const Expr& argument) { return names_only(argument, own); };
    return std::ranges::all_of(measure.call.arguments, reads_own) &&
           (type == JoinType::kInner || side == 0 || ignores_added_rows(measure.call));
  });
}

std::optional<Plan> aggregate_side(const plan::Aggregate& aggregate, const Plan& join, std::size_t side,
                                   RuleContext& context) {
  ColumnTable& columns = context.columns;
  const Plan& input = join.input(side);
  ColumnSet read = used_columns(join.node());
  for (const plan::Assignment& key : aggregate.keys) add_columns(key.value, read);

  std::optional<SplitMeasures> split = split_measures(aggregate.measures, columns);
  if (!split) return std::nullopt;
  plan::Aggregate upper{aggregate.keys, std::move(split->upper)};

  std::vector<Plan> inputs = join.inputs();
  inputs[side] = group_by_columns(input, read, std::move(split->lower), columns);
  if (inputs[side].as<plan::Aggregate>()->keys.empty()) return std::nullopt;
  Estimator& estimator = context.estimator;
  const Plan& other = join.input(1 - side);
  const bool groups_by_its_strings =
      std::ranges::any_of(aggregate.keys, [other = output_set(other)](const plan::Assignment& key) {
        return key.value.type().is_text() && names_any(key.value, other);
      });
  const bool is_costly_join =
      estimator.rows(other) >= (groups_by_its_strings ? kLeastOtherRowsWithStrings : kLeastOtherRows);
  const double reduction = estimator.rows(input) / estimator.rows(inputs[side]);
  // A join that drops most rows does the reducing more cheaply itself.
  if (estimator.rows(input) > 2 * estimator.rows(join) ||
      reduction < (is_costly_join ? kLeastReduction : kLeastReductionOfCheapJoin)) {
    return std::nullopt;
  }
  return with_columns(Plan(std::move(upper), {join.with_inputs(std::move(inputs))}),
                      std::move(split->results));
}

}  // namespace

Plan aggregate_eagerly(const Plan& plan, RuleContext& context) {
  return rewrite_bottom_up(plan, [&](const Plan& node) {
    const auto* aggregate = node.as<plan::Aggregate>();
    const auto* join = aggregate ? node.input().as<plan::Join>() : nullptr;
    if (!join || !join->condition.is_deterministic() ||
        std::ranges::all_of(node.input().inputs(), reads_buckets) ||
        !std::ranges::all_of(aggregate->keys, [](const auto& key) { return key.value.is_deterministic(); })) {
      return node;
    }
    for (const std::size_t side : {0, 1}) {
      if (!can_aggregate_side(*aggregate, node.input(), side)) continue;
      if (auto eager = aggregate_side(*aggregate, node.input(), side, context)) return *eager;
    }
    return node;
  });
}

}  // namespace jaldi
