#pragma once

#include <optional>
#include <vector>

#include "operators/expression/expr.h"

namespace jaldi {

/// The only values of a primitive column for which `condition` can be true, NULL included, as =, IN and IS
/// NULL show them. Nothing if they do not, or if one is a zero or NaN, which have several bit patterns.
std::optional<std::vector<Value>> equal_values(const Expr& condition, std::uint32_t column);

}  // namespace jaldi
