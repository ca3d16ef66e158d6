#pragma once

#include "planner/plan/plan.h"

namespace jaldi {

/// Decorrelates any subquery, as Neumann and Kemper describe in "Unnesting Arbitrary Queries": `right` is
/// computed for all distinct values of the left columns that it names (the domain), and joined back on them.
Plan join_over_domain(plan::Join join, const Plan& left, const Plan& right, ColumnTable& columns);

}  // namespace jaldi
