#pragma once

#include "operators/aggregate/accumulator.h"

namespace jaldi {

/// Both ends belong to it. It starts empty.
struct IntegerRange {
  std::int64_t least = INT64_MAX;
  std::int64_t greatest = INT64_MIN;

  [[nodiscard]] Int128 size() const { return std::max<Int128>(Int128{greatest} - least + 1, 0); }
  void include(const IntegerRange& other) {
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
  }
};

/// Of a column of at least one integer of up to 64 bits. It ignores validity.
IntegerRange integer_range(const Column& flat);

/// Writes the rows of `group` and returns their number. It may write into a Buffer's padding.
std::size_t list_rows_of_group(const GroupId* groups, std::size_t rows, GroupId group, RowId* out);

/// Sets the mark of each row whose bits differ from those of the row before.
void mark_changed_bits(const Buffer& values, Storage storage, std::size_t rows, std::uint8_t* marks);

}  // namespace jaldi
