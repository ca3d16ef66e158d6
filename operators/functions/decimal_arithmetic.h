#pragma once

#include "operators/expression/scalar_function.h"

namespace jaldi {

enum class Arithmetic : std::uint8_t { kAdd, kSubtract, kMultiply, kDivide, kModulo, kPositiveModulo };

/// The overload of an operator for a DECIMAL with a DECIMAL or an integer.
ScalarFunction decimal_operator(std::string_view name, Arithmetic operation);

}  // namespace jaldi
