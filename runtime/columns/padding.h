#pragma once

#include "runtime/columns/column.h"

namespace jaldi {

inline constexpr RowId kPaddingRow = ~RowId{0};

/// As take(), with a NULL for each kPaddingRow.
Column take_padded(const Column& column, RowIds rows);

}  // namespace jaldi
