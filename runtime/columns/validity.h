#pragma once

#include <bit>

#include "runtime/columns/column.h"

// Loops that test each row for NULL mispredict often. These work on 64 rows at a time.

namespace jaldi {

/// A set bit for each of the given rows of a flat column that is not NULL; no bitmap if none is NULL.
Buffer gather_validity(const Column& flat, RowIds rows);

/// A set bit for each row that is not NULL, whatever the encoding. It may be no bitmap if none is NULL.
Buffer validity_of(const Column& column);

/// Calls `visit(bit)`, ascending, for each of the first `bits` that equals kValue.
template <bool kValue, typename Visit>
void for_each_bit(const std::uint64_t* words, std::size_t bits, Visit visit) {
  for (std::size_t first = 0; first < bits; first += 64) {
    std::uint64_t word = kValue ? words[first / 64] : ~words[first / 64];
    if (bits - first < 64) word &= (1ULL << (bits - first)) - 1;
    for (; word != 0; word &= word - 1) visit(first + std::countr_zero(word));
  }
}

template <typename Visit>
void for_each_null(const Column& column, Visit visit) {
  if (const Buffer validity = validity_of(column))
    for_each_bit<false>(validity.data<std::uint64_t>(), column.size(), visit);
}

}  // namespace jaldi
