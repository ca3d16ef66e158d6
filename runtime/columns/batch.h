#pragma once

#include <vector>

#include "runtime/columns/column.h"

namespace jaldi {

/// Rows, column by column. It may have no columns at all, as for count(*). Producers aim at the
/// setting jaldi.batch.rows; consumers take any size.
struct Batch {
  std::vector<Column> columns;
  std::size_t rows = 0;
};

std::vector<Type> types_of(std::span<const Column> columns);

/// The given rows, in the given order. Constants stay constant and dictionaries keep their base;
/// string bytes and list elements are shared, not copied.
Column take(const Column& column, RowIds rows);
Batch take(const Batch& batch, RowIds rows);

/// Shares the values.
Column slice(const Column& column, std::size_t offset, std::size_t rows);
Batch slice(const Batch& batch, std::size_t offset, std::size_t rows);

/// The same rows, holding on to little more than they need: a few rows of a scan can otherwise keep whole
/// pages and dictionaries alive. Call it before keeping a batch for long.
Column compact(const Column& column);
Batch compact(const Batch& batch);

/// The memory that stays allocated because of it, but for what LastingEntries pays for.
std::size_t retained_bytes(const Column& column);
std::size_t retained_bytes(const Batch& batch);

/// Orders two rows of one type, whatever their encodings, as Value does. Slow: for nested keys and ties.
std::weak_ordering compare_rows(const Column& left, std::size_t left_row, const Column& right,
                                std::size_t right_row);

}  // namespace jaldi
