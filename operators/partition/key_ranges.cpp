#include "operators/partition/key_ranges.h"

#include <algorithm>
#include <ranges>

#include "runtime/error.h"

namespace jaldi {

KeyRanges::KeyRanges(RowOrder order, Batch boundaries)
    : order_(std::move(order)), boundaries_(order_.with_prefixes(std::move(boundaries))) {
  for (std::size_t row = 1; row < boundaries_.batch.rows; ++row) {
    if (order_.compare(boundaries_, row - 1, boundaries_, row) <= 0) continue;
    throw Error(ErrorCode::kInvalid, "boundary " + std::to_string(row + 1) + " comes before boundary " +
                                         std::to_string(row) + " in the order of the sort");
  }
}

void KeyRanges::find(Batch keys, std::uint32_t* ranges) const {
  const PrefixedBatch rows = order_.with_prefixes(std::move(keys));
  const auto numbers = std::views::iota(RowId{0}, static_cast<RowId>(boundaries_.batch.rows));
  for (std::size_t row = 0; row < rows.batch.rows; ++row) {
    const auto is_reached = [&](RowId boundary) {
      return order_.compare(boundaries_, boundary, rows, row) <= 0;
    };
    ranges[row] = std::ranges::partition_point(numbers, is_reached) - numbers.begin();
  }
}

}  // namespace jaldi
