#pragma once

#include <cmath>
#include <limits>

#include "runtime/columns/column.h"

namespace jaldi {

/// As Java converts a double to an integer.
template <typename T>
T saturate(double value) {
  constexpr double kLimit = -static_cast<double>(std::numeric_limits<T>::min());
  if (std::isnan(value)) return 0;
  return value >= kLimit ? std::numeric_limits<T>::max() : static_cast<T>(std::max(value, -kLimit));
}

/// Throws kType unless CAST converts between the two.
void check_castable(const Type& from, const Type& to);

/// Hive's CAST: a value that does not convert becomes NULL. Throws kType if the types do not.
Column cast_column(const Column& column, const Type& type);
Value cast_value(const Value& value, const Type& from, const Type& to);

}  // namespace jaldi
