#include "runtime/columns/padding.h"

#include <algorithm>

#include "runtime/columns/column_builder.h"

namespace jaldi {

Column take_padded(const Column& column, RowIds rows) {
  if (std::ranges::find(rows, kPaddingRow) == rows.end()) return take(column, rows);
  std::vector<RowId> present;
  Buffer indices = Buffer::of<RowId>(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] != kPaddingRow) present.push_back(rows[row]);
    indices.data<RowId>()[row] = rows[row] == kPaddingRow ? 0 : present.size();
  }
  ColumnBuilder entries(column.type(), present.size() + 1);
  entries.append_null();
  if (!present.empty()) entries.append(column, present);
  return Column::dictionary(entries.build(), std::move(indices), rows.size());
}

}  // namespace jaldi
