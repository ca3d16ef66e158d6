#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/columns/column.h"

// The loops that use the widest vectors that the CPU has. All may read and write Buffer::kPadding bytes past
// their data. Columns are flat or constant, and their NULL rows count like any other.

namespace jaldi::simd {

/// Whether the two select functions take columns with this storage.
constexpr bool can_select(Storage storage) {
  return storage == Storage::kInt32 || storage == Storage::kInt64 || storage == Storage::kDouble;
}

/// Writes the rows where `left` equals `right` (or is less), or if `inverted` the others. Gives their count.
std::size_t select_compared(const Column& left, const Column& right, bool equal, bool inverted, RowId* out);

/// Writes the rows where low <= value <= high.
std::size_t select_between(const Column& values, const Column& low, const Column& high, RowId* out);

/// Writes the rows whose byte, 0 or 1, is `wanted`.
std::size_t select_bytes(const std::int8_t* bytes, std::size_t rows, bool wanted, RowId* out);

/// No value of the operand was further from 0 than this.
struct Magnitudes {
  std::uint64_t left = 0;
  std::uint64_t right = 0;
};

/// These two wrap, and leave it to the caller to tell from the magnitudes whether any row did.
Magnitudes multiply(const Column& left, const Column& right, std::int64_t* out);
Magnitudes add_scaled(const Column& left, std::int64_t left_factor, const Column& right,
                      std::int64_t right_factor, std::int64_t* out);

/// Keeps, of `count` rows, those whose string may contain `needle`, and gives their count. The needle is not
/// empty, and none of the strings is shorter.
std::size_t keep_possible_containers(const StringRef* strings, std::string_view needle, RowId* rows,
                                     std::size_t count);

/// The first place of `needle`, which is not empty, in `text`; or npos.
using Finder = std::size_t (*)(std::string_view text, std::string_view needle);
Finder finder();

}  // namespace jaldi::simd
