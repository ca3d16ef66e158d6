#include "operators/expression/selection.h"

#include "operators/expression/simd_kernels.h"

namespace jaldi {

std::size_t select_nulls(const Column& column, bool null, Selection rows, RowId* out) {
  if (!column.may_have_nulls()) return null ? 0 : select_where(rows, out, [](RowId) { return true; });
  const ColumnView<std::int8_t> view(column);
  return select_where(rows, out, [=](RowId row) { return view.is_valid(row) != null; });
}

std::size_t select_truth(const Column& column, bool wanted, Selection rows, RowId* out) {
  if (column.is_flat() && !rows.ids) {
    return drop_nulls(column, out, simd::select_bytes(column.values<std::int8_t>(), rows.size, wanted, out));
  }
  const ColumnView<std::int8_t> view(column);
  return drop_nulls(column, out, select_where(rows, out, [=](RowId row) { return view[row] == wanted; }));
}

std::size_t select_others(Selection rows, RowIds taken, RowId* out) {
  if (rows.size == taken.size()) return 0;
  const Buffer marks = mark_rows(taken, rows[rows.size - 1] + 1);
  const std::int8_t* is_taken = marks.data<std::int8_t>();
  if (!rows.ids) return simd::select_bytes(is_taken, rows.size, false, out);
  return select_where(rows, out, [=](RowId row) { return is_taken[row] == 0; });
}

Buffer mark_rows(RowIds ids, std::size_t rows, bool mark) {
  Buffer marks = Buffer::allocate(rows);
  auto* bytes = marks.data<std::int8_t>();
  std::memset(bytes, !mark, rows);
  for (const RowId row : ids) bytes[row] = mark;
  return marks;
}

}  // namespace jaldi
