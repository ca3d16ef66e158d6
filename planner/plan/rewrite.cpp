#include "planner/plan/rewrite.h"

#include <algorithm>
#include <utility>

#include "operators/expression/logic.h"

namespace jaldi {

Plan map_inputs(const Plan& plan, const std::function<Plan(const Plan&)>& change) {
  std::vector<Plan> inputs;
  for (const Plan& input : plan.inputs()) inputs.push_back(change(input));
  const bool unchanged = std::ranges::equal(inputs, plan.inputs(), {}, &Plan::identity, &Plan::identity);
  return unchanged ? plan : plan.with_inputs(std::move(inputs));
}

Plan rewrite_bottom_up(const Plan& plan, const std::function<Plan(const Plan&)>& rule) {
  return rule(map_inputs(plan, [&](const Plan& input) { return rewrite_bottom_up(input, rule); }));
}

Plan with_filter(Plan input, std::vector<Expr> terms) {
  return terms.empty() ? input : Plan(plan::Filter{make_and(std::move(terms))}, {std::move(input)});
}

Plan with_columns(Plan input, std::vector<plan::Assignment> columns) {
  return columns.empty() ? input : Plan(plan::Project{std::move(columns)}, {std::move(input)});
}

Plan make_join(plan::JoinType type, Plan left, Plan right, std::vector<Expr> terms) {
  return Plan(plan::Join{.type = type, .condition = make_and(std::move(terms))},
              {std::move(left), std::move(right)});
}

Expr or_result_of_no_rows(Expr measure, const AggregateCall& call) {
  Value fallback = result_of_no_rows(call);
  if (fallback.is_null()) return measure;
  return make_call(calls::kCoalesce, {std::move(measure), Expr::literal(std::move(fallback), call.type)});
}

std::vector<plan::Assignment> allow_for_missing_groups(plan::Aggregate& aggregate, ColumnTable& columns) {
  std::vector<plan::Assignment> results;
  for (plan::Measure& measure : aggregate.measures) {
    if (result_of_no_rows(measure.call).is_null()) continue;
    const ColumnId result =
        std::exchange(measure.id, columns.add(columns.name(measure.id), measure.call.type));
    results.push_back({result, or_result_of_no_rows(columns.reference(measure.id), measure.call)});
  }
  return results;
}

}  // namespace jaldi
