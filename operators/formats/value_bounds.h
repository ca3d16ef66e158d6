#pragma once

#include <span>

#include "runtime/types/value.h"

namespace jaldi {

/// The least and the greatest of some values. Both are NULL if there are none.
struct ValueBounds {
  Value min;
  Value max;
  /// NaN has no place in a file's order, and neither has Parquet's INT96.
  bool is_unordered = false;

  void include(const ValueBounds& other) {
    is_unordered |= other.is_unordered;
    if (other.min.is_null()) return;
    if (min.is_null() || other.min < min) min = other.min;
    if (other.max > max) max = other.max;
  }
};

template <typename T>
ValueBounds bounds_of(std::span<const T> values) {
  if (values.empty()) return {};
  T min = values[0];
  T max = values[0];
  bool has_nan = false;
  for (const T& value : values) {
    if constexpr (std::is_floating_point_v<T>) has_nan |= value != value;
    min = value < min ? value : min;
    max = max < value ? value : max;
  }
  if constexpr (std::is_floating_point_v<T>) {  // Either zero may stand for the other.
    if (min == 0) min = -T{0};
    if (max == 0) max = T{0};
  }
  return {Value::from(min), Value::from(max), has_nan};
}

}  // namespace jaldi
