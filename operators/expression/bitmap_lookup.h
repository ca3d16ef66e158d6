#pragma once

#include "runtime/columns/column.h"

namespace jaldi {

/// A set of numbers, with a bit for each from `first` on, and a clear one after those. It is padded as a
/// Buffer is.
struct NumberBitmap {
  const std::uint64_t* words;
  std::int64_t first;
  std::uint32_t size;
};

/// The words of the set of some of the numbers below `size`.
Buffer mark_numbers(RowIds numbers, std::size_t size);

/// Writes the rows whose value is in the set, and gives their count. `values` are padded as a Buffer is.
/// All of the set's numbers must fit the values' type.
std::size_t select_members(const std::int32_t* values, std::size_t rows, const NumberBitmap& set, RowId* out);
std::size_t select_members(const std::int64_t* values, std::size_t rows, const NumberBitmap& set, RowId* out);

/// The same for the codes of a dictionary column, and mark_numbers() of its entries.
inline std::size_t select_by_entry(const Column& dictionary, const Buffer& entries, RowId* out) {
  return select_members(
      reinterpret_cast<const std::int32_t*>(dictionary.indices()), dictionary.size(),
      {entries.data<std::uint64_t>(), 0, static_cast<std::uint32_t>(dictionary.base().size())}, out);
}

}  // namespace jaldi
