#pragma once

#include <vector>

#include "runtime/columns/batch.h"

// Assembles the columns that readers yield. `validity` may be empty.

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

/// An ARRAY or MAP of `rows` ListRanges into `elements`, which may have any encoding.
Column make_list_column(const Type& type, std::size_t rows, Buffer ranges, Buffer validity,
                        const Column& elements);
/// `fields` may have any encoding.
Column make_struct_column(const Type& type, std::size_t rows, Buffer validity, std::vector<Column> fields);

/// The rows that SplitReader::read is asked for, out of a whole window.
inline Column select_rows(const Column& window, RowIds rows) {
  return rows.size() == window.size() ? window : take(window, rows);
}

}  // namespace jaldi
