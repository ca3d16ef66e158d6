#pragma once

#include <functional>
#include <vector>

#include "planner/plan/plan.h"

namespace jaldi {

/// The plan with `change` applied to each of its inputs.
Plan map_inputs(const Plan& plan, const std::function<Plan(const Plan&)>& change);

/// Applies `rule` to every node, inputs first.
Plan rewrite_bottom_up(const Plan& plan, const std::function<Plan(const Plan&)>& rule);

/// These two give `input` itself if there is nothing to add.
Plan with_filter(Plan input, std::vector<Expr> terms);
Plan with_columns(Plan input, std::vector<plan::Assignment> columns);

Plan make_join(plan::JoinType type, Plan left, Plan right, std::vector<Expr> terms);

/// `measure` where it is not NULL, else what its function gives for no rows.
Expr or_result_of_no_rows(Expr measure, const AggregateCall& call);

/// For an aggregate whose groups an outer join pads with NULLs: renames the measures that are not NULL for no
/// rows, and gives the assignments that restore them above the join.
std::vector<plan::Assignment> allow_for_missing_groups(plan::Aggregate& aggregate, ColumnTable& columns);

}  // namespace jaldi
