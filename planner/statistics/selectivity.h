#pragma once

#include <functional>

#include "operators/expression/expr.h"
#include "planner/statistics/table_files.h"

namespace jaldi {

using EstimateOf = std::function<ColumnEstimate(const Expr&)>;

/// The share of rows for which the condition is true.
double selectivity(const Expr& condition, const EstimateOf& estimate_of);

}  // namespace jaldi
