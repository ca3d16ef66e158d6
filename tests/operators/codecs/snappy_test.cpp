#include <doctest/doctest.h>
#include <hwy/targets.h>
#include <snappy.h>

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "operators/formats/codecs/decompressor.h"

namespace jaldi {
namespace {

using Bytes = std::vector<std::uint8_t>;

std::string compress(const std::string& text) {
  std::string compressed;
  snappy::Compress(text.data(), text.size(), &compressed);
  return compressed;
}

/// In buffers with no slack, so that a sanitizer sees any overrun.
std::optional<std::vector<std::string>> inflate_once(const std::vector<std::string>& compressed,
                                                     const std::vector<std::size_t>& sizes) {
  std::vector<Bytes> inputs;
  std::vector<Bytes> outputs;
  std::vector<CompressedBlock> blocks;
  for (std::size_t i = 0; i < compressed.size(); ++i) {
    blocks.push_back(
        {inputs.emplace_back(compressed[i].begin(), compressed[i].end()), outputs.emplace_back(sizes[i])});
  }
  if (!make_decompressor(Codec::kSnappy)->inflate(blocks)) return std::nullopt;
  std::vector<std::string> texts;
  for (const Bytes& output : outputs)
    texts.emplace_back(reinterpret_cast<const char*>(output.data()), output.size());
  return texts;
}

/// With the best vectors that the machine has, and with none.
std::optional<std::vector<std::string>> inflate(const std::vector<std::string>& compressed,
                                                const std::vector<std::size_t>& sizes) {
  auto texts = inflate_once(compressed, sizes);
  hwy::SetSupportedTargetsForTest(HWY_STATIC_TARGET);
  CHECK((inflate_once(compressed, sizes) == texts));
  hwy::SetSupportedTargetsForTest(0);
  return texts;
}

bool agrees_with_library(const std::string& compressed, std::size_t size) {
  std::size_t claimed = 0;
  std::string expected;
  const bool is_valid = snappy::GetUncompressedLength(compressed.data(), compressed.size(), &claimed) &&
                        claimed == size &&
                        snappy::Uncompress(compressed.data(), compressed.size(), &expected);
  const auto actual = inflate({compressed}, {size});
  return is_valid ? actual && (*actual)[0] == expected : !actual;
}

/// Numbers, close numbers, words, noise or runs; unless it is even, the kind changes along the way.
std::string sample_text(std::mt19937_64& random, std::size_t size, bool is_even) {
  std::string text;
  for (std::uint64_t kind = random() % 5; text.size() < size;) {
    if (!is_even && random() % 3000 == 0) kind = random() % 5;
    const std::uint64_t number = kind == 0   ? random() % 3'000'000
                                 : kind == 4 ? text.size() + random() % 8
                                             : random();
    if (kind % 2 == 0) text.append(reinterpret_cast<const char*>(&number), sizeof number);
    if (kind == 1) text += " the word " + std::to_string(number % 500 * 7919);
    if (kind == 3) {
      const std::string pattern = std::to_string(random()).substr(0, 1 + number % 19);
      for (std::uint64_t repeats = random() % 12; repeats > 0; --repeats) text += pattern;
    }
  }
  return text.substr(0, size);
}

void append_little_endian(std::string& out, std::size_t value, std::size_t bytes) {
  out.append(reinterpret_cast<const char*>(&value), bytes);
}

/// Valid elements of every form, also those that no compressor writes. Returns the size that they inflate to.
std::size_t append_random_elements(std::string& out, std::mt19937_64& random, std::size_t count) {
  const std::uint64_t irregular_one_in = random() % 2 ? 1 : 100;
  std::size_t size = 0;
  for (; count > 0; --count) {
    const bool may_be_irregular = random() % irregular_one_in == 0;
    const std::size_t kind = size == 0 ? 0 : random() % (may_be_irregular ? 4 : 3);
    const std::size_t length_bytes =
        kind == 0 && may_be_irregular && random() % 4 == 0 ? 1 + random() % 4 : 0;
    const std::size_t length = kind == 1 ? 4 + random() % 8
                                         : 1 + random() % (length_bytes ? 256
                                                           : kind       ? 64
                                                                        : 60);
    const std::size_t reach = random() % 2 ? 20 : kind == 1 ? 2047 : kind == 2 ? 65535 : size;
    const std::size_t offset = kind == 0 ? 0 : 1 + random() % std::min(size, reach);
    if (kind == 0) {
      out += static_cast<char>((length_bytes ? 59 + length_bytes : length - 1) << 2);
      append_little_endian(out, length - 1, length_bytes);
      for (std::size_t i = 0; i < length; ++i) out += static_cast<char>(random());
    } else {
      out += static_cast<char>(kind | (kind == 1 ? (length - 4) << 2 | offset >> 8 << 5 : (length - 1) << 2));
      append_little_endian(out, offset, kind == 3 ? 4 : kind);
    }
    size += length;
  }
  return size;
}

std::string varint(std::size_t value) {
  return value < 128 ? std::string(1, static_cast<char>(value))
                     : static_cast<char>(value | 128) + varint(value >> 7);
}

TEST_CASE("Snappy inflates what libsnappy compresses, any number of blocks at once") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 60; ++round) {
    std::vector<std::string> texts(1 + round % 6);
    std::vector<std::string> compressed;
    std::vector<std::size_t> sizes;
    for (std::string& text : texts) {
      text = sample_text(random, random() % (random() % 3 ? 500'000 / texts.size() : 300), random() % 3);
      compressed.push_back(compress(text));
      sizes.push_back(text.size());
    }
    CAPTURE(round);
    CHECK((inflate(compressed, sizes) == texts));
  }
}

TEST_CASE("Snappy inflates every form of element, with copies that cross 64 KiB") {
  std::mt19937_64 random(2);
  for (int round = 0; round < 100; ++round) {
    std::string elements;
    const std::size_t size = append_random_elements(elements, random, round % 10 == 0 ? 10'000 : round * 3);
    CAPTURE(round);
    CHECK(inflate({varint(size) + elements}, {size}).has_value());
    CHECK(agrees_with_library(varint(size) + elements, size));
  }
}

TEST_CASE("Snappy accepts damaged input exactly when libsnappy does") {
  std::mt19937_64 random(3);
  for (int sample = 0; sample < 40; ++sample) {
    const std::string text = sample_text(random, sample % 4 == 0 ? 270'000 : 1 + random() % 3000, true);
    const std::string intact = compress(text);
    for (int round = 0; round < 100; ++round) {
      std::string damaged = intact;
      const std::size_t place = random() % damaged.size();
      switch (random() % 5) {
        case 0: damaged.resize(place); break;
        case 1: damaged.insert(place, 1, static_cast<char>(random())); break;
        case 2: damaged += static_cast<char>(random()); break;
        default: damaged[place] ^= static_cast<char>(1 << random() % 8);
      }
      CAPTURE(sample);
      CAPTURE(round);
      CHECK(agrees_with_library(damaged, text.size()));
    }
    CHECK(!inflate({intact}, {text.size() + 1}));
    CHECK(!inflate({intact}, {text.size() - 1}));
  }
}

}  // namespace
}  // namespace jaldi
