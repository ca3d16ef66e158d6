#include "operators/formats/bit_unpacking.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "runtime/columns/bitmap.h"

#include "tests/support/simd_targets.h"

namespace jaldi {
namespace {

using Numbers = std::vector<std::uint32_t>;

Buffer pack(const Numbers& numbers, std::uint32_t width) {
  Buffer bytes = Buffer::zeroed((numbers.size() * width + 7) / 8);
  for (std::size_t bit = 0; bit < numbers.size() * width; ++bit) {
    if (numbers[bit / width] >> bit % width & 1) set_bit(bytes.data<std::uint64_t>(), bit);
  }
  return bytes;
}

void check_width(std::uint32_t width, std::mt19937_64& random) {
  Numbers numbers(500 + random() % 100);
  for (std::uint32_t& number : numbers) number = random() & ((1ULL << width) - 1);
  const Buffer bytes = pack(numbers, width);
  const PackedRun run{bytes.data<std::uint8_t>(), width, static_cast<std::uint32_t>(numbers.size())};
  const Buffer buffer = Buffer::of<std::uint32_t>(run.count);
  auto* out = buffer.data<std::uint32_t>();

  const std::uint32_t first = random() % 40;
  unpack_range(run, first, run.count - first, out);
  CHECK(std::equal(numbers.begin() + first, numbers.end(), out));
  CHECK(largest_of(numbers.data(), first + 1) == *std::max_element(&numbers[0], &numbers[first + 1]));

  for (const std::uint32_t widest_gap : {1, 2, 5, 30, 200}) {
    constexpr std::uint32_t kWindowStart = 1000;
    Numbers offsets;
    Numbers expected;
    for (std::uint32_t place = first; place < run.count + 400; place += 1 + random() % widest_gap) {
      offsets.push_back(kWindowStart + place);
      if (place < run.count) expected.push_back(numbers[place]);
    }
    const std::size_t count = unpack_selected(run, -kWindowStart, offsets.data(), offsets.size(), out);
    CHECK(Numbers(out, out + count) == expected);

    const Buffer unpacked = Buffer::copy_of(std::span<const std::uint32_t>(numbers).subspan(first));
    pick_ascending(unpacked.data<std::uint32_t>(), offsets.data(), count, out);
    CHECK(Numbers(out, out + count) == expected);
  }
}

TEST_CASE("bits of every width unpack with every instruction set") {
  std::mt19937_64 random(1);
  testing::with_each_simd_target([&] {
    for (std::uint32_t width = 0; width <= 32; ++width) {
      CAPTURE(width);
      check_width(width, random);
    }
  });
}

}  // namespace
}  // namespace jaldi
