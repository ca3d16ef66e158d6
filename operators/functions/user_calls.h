#pragma once

#include "operators/aggregate/aggregate_call.h"
#include "operators/functions/user_function.h"

// How a call of a UserFunction runs. The arguments already have its parameters' types.

namespace jaldi {

/// Of a scalar function, or of the lists of a table function.
Expr make_user_call(const std::shared_ptr<const UserFunction>& function, std::vector<Expr> arguments);
AggregateCall make_user_aggregate_call(const std::shared_ptr<const UserFunction>& function,
                                       std::vector<Expr> arguments);

}  // namespace jaldi
