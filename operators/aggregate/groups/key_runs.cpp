#include "operators/aggregate/groups/key_runs.h"

#include <algorithm>
#include <numeric>

#include "operators/aggregate/groups/simd_kernels.h"
#include "runtime/columns/batch.h"

namespace jaldi {
namespace {

void mark_changes(const Column& key, std::size_t rows, std::uint8_t* starts) {
  if (key.encoding() == Encoding::kConstant) return;
  if (!key.is_flat()) return mark_changed_bits(key.index_buffer(), Storage::kInt32, rows, starts);
  if (key.type().is_nested()) {
    std::fill_n(starts, rows, 1);
  } else if (key.storage() == Storage::kString) {
    const auto* strings = key.values<StringRef>();
    for (std::size_t row = 1; row < rows; ++row) starts[row] |= strings[row] != strings[row - 1];
  } else {
    mark_changed_bits(key.parts().values, key.storage(), rows, starts);
  }
  if (const std::uint64_t* validity = key.validity()) {
    for (std::size_t row = 1; row < rows; ++row) {
      starts[row] |= test_bit(validity, row) != test_bit(validity, row - 1);
    }
  }
}

}  // namespace

std::size_t KeyRuns::find(std::span<const Column> keys, std::size_t rows) {
  std::uint8_t* starts = starts_.get(rows);
  std::fill_n(starts, rows, 0);
  starts[0] = 1;
  for (const Column& key : keys) mark_changes(key, rows, starts);
  return std::accumulate(starts, starts + rows, std::uint32_t{0});
}

std::vector<Column> KeyRuns::number(std::span<const Column> keys, std::size_t rows, GroupId* runs) {
  const std::uint8_t* starts = starts_.get(rows);
  RowId* first_rows = first_rows_.get(rows);
  std::size_t count = 0;
#pragma GCC unroll 4
  for (std::size_t row = 0; row < rows; ++row) {
    first_rows[count] = row;
    count += starts[row];
    runs[row] = count - 1;
  }
  Batch all{{keys.begin(), keys.end()}, rows};
  return count == rows ? std::move(all.columns) : take(all, {first_rows, count}).columns;
}

}  // namespace jaldi
