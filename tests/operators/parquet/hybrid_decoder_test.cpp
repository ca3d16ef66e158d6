#include "operators/formats/parquet/hybrid_decoder.h"

#include <algorithm>
#include <random>
#include <vector>

#include "operators/formats/byte_buffer.h"
#include "operators/formats/damage.h"
#include "operators/formats/presence.h"
#include "tests/support/simd_targets.h"

namespace jaldi::testing {
namespace {

using Numbers = std::vector<std::uint32_t>;

struct Runs {
  Numbers numbers;
  Buffer bytes;
};

/// Runs of both kinds in any order, empty ones too, as the format allows although no writer does all of it.
Runs random_runs(std::uint32_t width, std::mt19937_64& random) {
  const std::size_t longest = std::array{3, 20, 300, 20'000}[random() % 4];
  const auto draw = [&]() -> std::uint32_t { return (random() | random()) & ((1ULL << width) - 1); };
  Numbers numbers;
  ByteBuffer bytes;
  while (numbers.size() < 3000) {
    const std::size_t length = random() % longest;
    if (random() % 2 == 0) {
      const std::uint32_t number = draw();
      numbers.insert(numbers.end(), length, number);
      bytes.append_varint(2 * length);
      bytes.append({reinterpret_cast<const char*>(&number), (width + 7) / 8});
      continue;
    }
    const std::size_t groups = (length + 7) / 8 % 80;
    std::string packed(groups * width, 0);
    for (std::size_t i = 0; i < 8 * groups; ++i) {
      const std::uint32_t number = numbers.emplace_back(draw());
      for (std::size_t bit = 0, place = i * width; bit < width; ++bit, ++place)
        packed[place / 8] = static_cast<char>(packed[place / 8] | (number >> bit & 1) << place % 8);
    }
    bytes.append_varint(2 * groups + 1);
    bytes.append(packed);
  }
  return {numbers, Buffer::copy_of(bytes.data(), bytes.size())};
}

/// Calls `check` with all, most, a few or none of each stretch of that many places.
void for_random_selections(std::size_t places, std::mt19937_64& random, auto check) {
  for (std::uint32_t base = 0, size = 0; base < places; base += size) {
    size = std::min<std::size_t>(1 + random() % 1500, places - base);
    const std::uint64_t per_mille = std::array{0, 3, 40, 700, 1000}[random() % 5];
    Numbers offsets;
    for (std::uint32_t offset = 0; offset < size; ++offset) {
      if (random() % 1000 < per_mille) offsets.push_back(offset);
    }
    if (!offsets.empty()) check(Positions::of(base, offsets));
  }
}

Numbers numbers_at(const Numbers& numbers, const Positions& positions) {
  Numbers some;
  for (std::size_t i = 0; i < positions.count; ++i) some.push_back(numbers[positions[i]]);
  return some;
}

Numbers read(HybridDecoder& decoder, const Positions& positions) {
  const Buffer out = Buffer::of<std::uint32_t>(positions.count);
  decoder.read(positions, out.data<std::uint32_t>());
  return {out.data<std::uint32_t>(), out.data<std::uint32_t>() + positions.count};
}

TEST_CASE("any selection of Parquet's runs decodes, with every width and instruction set") {
  std::mt19937_64 random(1);
  with_each_simd_target([&] {
    for (std::uint32_t width = 0; width <= 32; ++width) {
      CAPTURE(width);
      const Runs runs = random_runs(width, random);
      HybridDecoder decoder(runs.bytes, width);
      for_random_selections(runs.numbers.size(), random, [&](const Positions& positions) {
        REQUIRE(read(decoder, positions) == numbers_at(runs.numbers, positions));
      });
    }
  });
}

TEST_CASE("Parquet's levels find each row's value, and spread it to its row") {
  constexpr std::uint32_t kNull = UINT32_MAX;
  std::mt19937_64 random(2);
  with_each_simd_target([&] {
    for (int round = 0; round < 25; ++round) {
      const Runs levels = random_runs(1, random);
      Numbers ranks;
      for (std::uint32_t rank = 0; const std::uint32_t level : levels.numbers)
        ranks.push_back(level ? rank++ : kNull);
      ranks.resize(ranks.size() - random() % 100);
      Presence presence(HybridDecoder(levels.bytes, 1).read_bitmap(ranks.size()));
      REQUIRE(presence.has_nulls() == (std::ranges::count(ranks, kNull) > 0));
      if (!presence.has_nulls()) continue;
      for_random_selections(ranks.size(), random, [&](const Positions& rows) {
        Buffer validity;
        Scratch<std::uint32_t> scratch;
        const Positions present = presence.locate(rows, validity, scratch);
        const Buffer places = Buffer::of<RowId>(present.count), out = Buffer::of<RowId>(rows.count);
        for (std::size_t i = 0; i < present.count; ++i) places.data<RowId>()[i] = present[i];
        spread_codes(places.data<RowId>(), validity, rows.count, kNull, out.data<RowId>());
        REQUIRE(Numbers(out.data<RowId>(), out.data<RowId>() + rows.count) == numbers_at(ranks, rows));
      });
    }
  });
}

TEST_CASE("damaged Parquet runs give numbers of their width, or are refused") {
  std::mt19937_64 random(3);
  std::size_t refusals = 0;
  for (int round = 0; round < 400; ++round) {
    const std::uint32_t width = round % 2 == 0 ? 1 : 1 + random() % 32;
    const Runs runs = random_runs(width, random);
    const Buffer bytes = Buffer::copy_of(runs.bytes.data(), runs.bytes.size() - random() % 2);
    for (int flips = 0; flips < 4; ++flips)
      bytes.data<std::uint8_t>()[random() % bytes.size()] ^= 1 << random() % 8;
    try {
      HybridDecoder decoder(bytes, width);
      if (round % 4 == 0) decoder.read_bitmap(runs.numbers.size());
      if (round % 4 == 0) continue;
      for_random_selections(runs.numbers.size(), random, [&](const Positions& positions) {
        CHECK(std::ranges::max(read(decoder, positions)) < std::uint64_t{1} << width);
      });
    } catch (const Damage&) {
      ++refusals;
    }
  }
  CHECK(refusals > 100);
}

}  // namespace
}  // namespace jaldi::testing
