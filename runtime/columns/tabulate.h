#pragma once

#include "runtime/columns/column.h"

// Makes flat columns of computed values. `validity` may be empty.

namespace jaldi {

/// A flat column whose row i is `value_at(i)`, held as T. It is narrow if T is int64 and the type is wider.
template <typename T, typename ValueAt>
Column tabulate_column(const Type& type, std::size_t rows, Buffer validity, ValueAt value_at) {
  const Buffer values = Buffer::of<T>(rows);
  T* out = values.data<T>();
  for (std::size_t row = 0; row < rows; ++row) out[row] = static_cast<T>(value_at(row));
  const bool narrow = std::is_same_v<T, std::int64_t> && type.storage() == Storage::kInt128;
  return Column::flat(type, rows, {.values = values, .validity = std::move(validity), .narrow = narrow});
}

/// A flat column of 128-bit values in 64 bits, if they all fit.
Column narrowed_if_possible(const Column& wide);

/// The column of these Int128 values, as int64 if the type asks for that or all of them fit.
Column narrowest_column(const Type& type, std::size_t rows, FlatParts parts);

}  // namespace jaldi
