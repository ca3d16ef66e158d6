#pragma once

#include "operators/expression/expr.h"

namespace jaldi {

/// Folds constants, and takes out of an OR what all its alternatives share.
Expr simplified(const Expr& expr);

/// The same for a filter, which treats NULL as FALSE.
Expr simplified_condition(const Expr& condition);

}  // namespace jaldi
