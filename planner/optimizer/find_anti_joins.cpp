// a LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL => a LEFT ANTI JOIN b, which keeps only the keys of `b`.

#include <algorithm>

#include "operators/expression/logic.h"
#include "planner/optimizer/predicates.h"
#include "planner/optimizer/rules.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

Plan as_anti_join(const Plan& filter, ColumnTable& columns) {
  const Plan& joined = filter.input();
  plan::Join join = *joined.as<plan::Join>();
  const Plan& right = joined.input(1);
  std::vector<Expr> terms = split_and(filter.as<plan::Filter>()->condition);
  const auto finds_unmatched = [&](const Expr& term) {
    if (!term.is_call(calls::kIsNull) || !term.arguments()[0].is_column()) return false;
    const ColumnId id = term.arguments()[0].column_id();
    return yields(right, id) && rejects_nulls(join.condition, {id});
  };
  if (std::erase_if(terms, finds_unmatched) == 0) return filter;

  ColumnMap renamed;
  const Plan copy = copy_with_new_columns(right, columns, renamed);
  join.type = plan::JoinType::kAnti;
  join.condition = rename_columns(join.condition, renamed);
  std::vector<plan::Assignment> nulls;
  for (const ColumnId id : right.outputs()) nulls.push_back({id, Expr::literal({}, columns.type(id))});
  return with_filter(with_columns(Plan(std::move(join), {joined.input(0), copy}), std::move(nulls)),
                     std::move(terms));
}

}  // namespace

Plan find_anti_joins(const Plan& plan, RuleContext& context) {
  return rewrite_bottom_up(plan, [&](const Plan& node) {
    const auto* join = node.as<plan::Filter>() ? node.input().as<plan::Join>() : nullptr;
    return join && join->type == plan::JoinType::kLeft ? as_anti_join(node, context.columns) : node;
  });
}

}  // namespace jaldi
