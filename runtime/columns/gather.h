#pragma once

#include "runtime/columns/column.h"

namespace jaldi {

/// out[i] = values[rows[i]]
template <typename T>
void gather(const T* __restrict values, RowIds rows, T* __restrict out) {
  const std::size_t count = rows.size();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) out[i] = values[rows[i]];
}

/// The given rows of a flat column, as a flat column of the same width.
Column gather(const Column& flat, RowIds rows);

}  // namespace jaldi
