#include "operators/aggregate/groups/key_runs.h"

#include <algorithm>
#include <numeric>

#include "runtime/columns/batch.h"

namespace jaldi {
namespace {

template <typename T>
void mark_changes(const T* values, std::size_t rows, std::uint8_t* __restrict starts) {
  for (std::size_t row = 1; row < rows; ++row) starts[row] |= values[row] != values[row - 1];
}

void mark_changes(const Column& key, std::size_t rows, std::uint8_t* starts) {
  if (key.encoding() == Encoding::kConstant) return;
  if (!key.is_flat()) return mark_changes(key.indices(), rows, starts);
  if (key.type().is_nested()) {
    std::fill_n(starts, rows, 1);
  } else if (key.storage() == Storage::kString) {
    mark_changes(key.values<StringRef>(), rows, starts);
  } else {
    visit_width(key.storage(), [&]<typename T>() { mark_changes(key.values<T>(), rows, starts); });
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
