#pragma once

#include "runtime/columns/column.h"

namespace jaldi {

/// Keeps those of `count` pairs of rows whose values are equal as keys, NULL and NULL included, and returns
/// their number. The columns may have any encoding and width.
std::size_t keep_equal_rows(const Column& left, RowId* left_rows, const Column& right, RowId* right_rows,
                            std::size_t count);

}  // namespace jaldi
