#include "operators/expression/bitmap_lookup.h"

#include <algorithm>
#include <limits>
#include <random>

#include "tests/support/simd_targets.h"

namespace jaldi::testing {
namespace {

template <typename T>
void check_members(std::uint32_t size, std::mt19937_64& random) {
  using Limits = std::numeric_limits<T>;
  const T first = std::array<T, 3>{Limits::min(), -7, static_cast<T>(Limits::max() - size + 1)}[random() % 3];
  std::vector<RowId> members;
  for (RowId number = 0; number < size; ++number) {
    if (random() % 3 == 0) members.push_back(number);
  }
  const Buffer words = mark_numbers(members, size);

  const std::size_t rows = 1 + random() % 300;
  const Buffer values = Buffer::of<T>(rows), out = Buffer::of<RowId>(rows);
  const bool ascends = random() % 2 == 0;
  std::vector<RowId> expected;
  for (RowId row = 0; row < rows; ++row) {
    const std::uint64_t step = random() % 50 == 0 ? random()
                               : ascends          ? row * 3
                                                  : random() % (size + 20) - 10;
    const T value = values.data<T>()[row] = static_cast<T>(first + step);
    if (std::ranges::binary_search(members, Int128{value} - first)) expected.push_back(row);
  }
  const std::size_t count =
      select_members(values.data<T>(), rows, {words.data<std::uint64_t>(), first, size}, out.data<RowId>());
  CHECK(std::ranges::equal(RowIds(out.data<RowId>(), count), expected));
}

TEST_CASE("a bitmap of any size selects its members, at the ends of their type too") {
  std::mt19937_64 random(1);
  with_each_simd_target([&] {
    for (const std::uint32_t size : {1, 31, 32, 255, 256, 1023, 1024, 2047, 2048, 4095, 4096, 9000}) {
      CAPTURE(size);
      for (int round = 0; round < 4; ++round) {
        check_members<std::int32_t>(size, random);
        check_members<std::int64_t>(size, random);
      }
    }
  });
}

}  // namespace
}  // namespace jaldi::testing
