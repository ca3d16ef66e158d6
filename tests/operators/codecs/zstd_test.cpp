#include <zstd.h>

#include <algorithm>
#include <random>
#include <vector>

#include "operators/formats/codecs/codec_context.h"
#include "operators/formats/codecs/zstd_frame.h"
#include "tests/support/simd_targets.h"

namespace jaldi::testing {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Random = std::mt19937_64;

/// Stretches of numbers, of few or many letters, of one byte, and of what came before.
Bytes random_text(Random& random, std::size_t size) {
  Bytes text;
  const std::size_t longest = std::size_t{8} << random() % 16;
  while (text.size() < size) {
    const std::uint64_t kind = random() % 4, range = std::uint64_t{1} << random() % 24;
    const std::size_t distance = 1 + random() % std::clamp<std::size_t>(text.size(), 1, range);
    for (const std::size_t end = text.size() + random() % longest; text.size() < end;) {
      const std::uint64_t number = random() % range;
      if (kind == 0)
        text.insert(text.end(), reinterpret_cast<const std::uint8_t*>(&number),
                    reinterpret_cast<const std::uint8_t*>(&number + 1));
      if (kind == 1) text.push_back(number & random());
      if (kind >= 2) text.push_back(kind == 2 && !text.empty() ? text[text.size() - distance] : range % 251);
    }
  }
  text.resize(size);
  return text;
}

Bytes compress(const Bytes& text, Random& random, bool has_checksum = false) {
  const CodecContext<ZSTD_CCtx, ZSTD_freeCCtx> context(ZSTD_createCCtx());
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, std::array{-3, 1, 3, 7, 16}[random() % 5]);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_contentSizeFlag, static_cast<int>(random() % 2));
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, has_checksum);
  // Small blocks reuse their tables.
  if (random() % 3 == 0) ZSTD_CCtx_setParameter(context.get(), ZSTD_c_targetCBlockSize, 1340);
  Bytes frame(ZSTD_compressBound(text.size()));
  const std::size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), text.data(), text.size());
  REQUIRE(ZSTD_isError(size) == 0);
  return {frame.data(), frame.data() + size};
}

/// In a buffer with no slack, so that a sanitizer sees any overrun.
std::optional<Bytes> inflate(const Bytes& frame, std::size_t room) {
  Bytes text(room);
  const auto size = zstd_frame::inflate({frame, text});
  return size ? std::optional(Bytes(text.data(), text.data() + *size)) : std::nullopt;
}

TEST_CASE("Zstandard inflates what libzstd compresses, at any level") {
  Random random(1);
  with_each_simd_target([&] {
    for (int round = 0; round < 30; ++round) {
      const Bytes text = random_text(random, random() % std::array{40, 3000, 30'000, 300'000}[round % 4]);
      const Bytes frame = compress(text, random);
      CAPTURE(round);
      CHECK((inflate(frame, text.size() + round % 2 * 100) == text));
      if (!text.empty()) CHECK(!inflate(frame, text.size() - 1));
    }
  });
}

TEST_CASE("Zstandard leaves checksums and further frames to libzstd") {
  Random random(2);
  const Bytes half = random_text(random, 5000);
  for (const bool has_checksum : {false, true}) {
    Bytes frames = compress(half, random, has_checksum), text(2 * half.size());
    std::ranges::copy(compress(half, random), std::back_inserter(frames));
    const CompressedBlock block{frames, text};
    REQUIRE(make_decompressor(Codec::kZstd)->inflate({&block, 1}));
    CHECK(std::ranges::equal(std::span(text).first(half.size()), half));
    CHECK(std::ranges::equal(std::span(text).last(half.size()), half));
  }
}

TEST_CASE("damaged Zstandard inflates as by libzstd, or not at all") {
  Random random(3);
  const CodecContext<ZSTD_DCtx, ZSTD_freeDCtx> library(ZSTD_createDCtx());
  std::size_t agreements = 0, only_ours = 0;
  for (int sample = 0; sample < 100; ++sample) {
    const std::size_t size = 1 + random() % 6000;
    const Bytes intact = compress(random_text(random, size), random);
    for (int round = 0; round < 200; ++round) {
      Bytes frame(intact.begin(),
                  intact.end() - static_cast<int>(round % 20 == 0 ? random() % intact.size() : 0));
      frame[random() % (round % 2 == 0 ? frame.size() : std::min<std::size_t>(frame.size(), 60))] ^=
          1 << random() % 8;
      const auto actual = inflate(frame, size);
      if (!actual) continue;
      Bytes expected(size);
      const std::size_t written =
          ZSTD_decompressDCtx(library.get(), expected.data(), size, frame.data(), frame.size());
      ++(ZSTD_isError(written) ? only_ours : agreements);
      if (ZSTD_isError(written) == 0) CHECK(std::ranges::equal(*actual, std::span(expected).first(written)));
    }
  }
  CHECK(agreements > 1000);
  // The library also checks what does not change the result, such as the size of the window.
  CHECK(only_ours < agreements / 20);
}

}  // namespace
}  // namespace jaldi::testing
