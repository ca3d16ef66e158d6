#pragma once

#include "runtime/columns/column.h"

// Functions that narrow a selection write to `out` and give the count. `out` is a Buffer's data with room for
// the whole selection, and may be the selection's own ids.

namespace jaldi {

/// Some rows of a batch, ascending.
struct Selection {
  static Selection all(std::size_t rows) { return {nullptr, rows}; }

  /// Null for all rows.
  const RowId* ids = nullptr;
  std::size_t size = 0;

  RowId operator[](std::size_t index) const { return ids ? ids[index] : static_cast<RowId>(index); }
};

template <typename Test>
std::size_t select_where(Selection rows, RowId* out, const Test test) {
  std::size_t count = 0;
  const auto visit = [&](RowId row) {
    out[count] = row;
    count += test(row);
  };
  if (rows.ids) {
    for (std::size_t i = 0; i < rows.size; ++i) visit(rows.ids[i]);
  } else {
    for (RowId row = 0; row < rows.size; ++row) visit(row);
  }
  return count;
}

/// The rows in which `column` is NULL, or those in which it is not.
std::size_t select_nulls(const Column& column, bool null, Selection rows, RowId* out);

/// Takes the rows in which `column` is NULL out of `count` selected ones.
inline std::size_t drop_nulls(const Column& column, RowId* ids, std::size_t count) {
  return column.may_have_nulls() ? select_nulls(column, false, {ids, count}, ids) : count;
}

/// The rows in which a BOOLEAN column is `wanted`, and so not NULL.
std::size_t select_truth(const Column& column, bool wanted, Selection rows, RowId* out);

/// The rows that are not in `taken`, which is a subset of them.
std::size_t select_others(Selection rows, RowIds taken, RowId* out);

/// One byte for each of `rows` rows: `mark` at `ids`, and its opposite elsewhere.
Buffer mark_rows(RowIds ids, std::size_t rows, bool mark = true);

/// TRUE in the rows that `select(all rows, out)` writes.
template <typename Select>
Column truth_column(std::size_t rows, Buffer validity, Select select) {
  const Buffer ids = Buffer::of<RowId>(rows);
  const std::size_t count = select(Selection::all(rows), ids.data<RowId>());
  return Column::flat(
      TypeKind::kBoolean, rows,
      {.values = mark_rows({ids.data<RowId>(), count}, rows), .validity = std::move(validity)});
}

}  // namespace jaldi
