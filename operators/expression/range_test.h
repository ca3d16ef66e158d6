#pragma once

#include <functional>

#include "operators/expression/expr.h"

namespace jaldi {

/// What statistics say of a column in some rows. A NULL or NaN bound is unknown. The bounds of a FLOAT or
/// DOUBLE column need not cover NaN, as most writers leave it out.
struct ColumnRange {
  Value min;
  Value max;
  bool may_have_nulls = true;
  bool may_have_values = true;
};

/// False only if no row whose columns lie in their ranges can make `condition` true.
bool may_be_true(const Expr& condition, const std::function<ColumnRange(std::uint32_t)>& range_of);

}  // namespace jaldi
