#pragma once

#include <array>
#include <cstdint>

// How ORC's runs are laid out, above all those of version 2 of its integers.

namespace jaldi {

inline constexpr std::size_t kLongestRun = 512;
inline constexpr std::size_t kShortestRepeat = 3;

/// ORC fills a byte from its highest bit down.
constexpr std::uint64_t with_bytes_mirrored(std::uint64_t word) {
  word = (word & 0x0F0F'0F0F'0F0F'0F0F) << 4 | (word >> 4 & 0x0F0F'0F0F'0F0F'0F0F);
  word = (word & 0x3333'3333'3333'3333) << 2 | (word >> 2 & 0x3333'3333'3333'3333);
  return (word & 0x5555'5555'5555'5555) << 1 | (word >> 1 & 0x5555'5555'5555'5555);
}

/// The highest two bits of a run's first byte.
enum RunKind : std::uint8_t { kRepeatRun, kDirectRun, kPatchedRun, kDeltaRun };

/// The number of bits for which the lowest five bits of `code` stand.
constexpr std::uint32_t packed_width(std::uint32_t code) {
  code %= 32;
  return code < 24 ? code + 1 : code < 28 ? 2 * code - 22 : 8 * code - 184;
}

/// The code of the least width that has so many bits, from 1 to 64.
constexpr std::uint32_t width_code(std::uint32_t bits) {
  return bits <= 24 ? bits - 1 : bits <= 32 ? (bits + 23) / 2 : (bits + 191) / 8;
}

/// What a run's first byte says. Most runs are a few values long, and no predictor foresees their kinds, so
/// the common kinds are described alike, as packed numbers that are `stride` bits apart.
struct alignas(16) RunHeader {
  /// If the run's first four bytes have any of these, it needs code of its own.
  std::uint32_t irregular_bits;
  /// The run's size if its second byte were 0, and 7 more to round up.
  std::uint32_t least_bits;
  std::uint16_t least_count;
  /// Whether the second byte adds to the count.
  std::uint8_t count_mask;
  std::uint8_t size;
  std::uint8_t width;
  std::uint8_t stride;
};

inline constexpr auto kRunHeaders = [] {
  std::array<RunHeader, 256> headers{};
  for (std::uint32_t byte = 0; byte < headers.size(); ++byte) {
    RunHeader& header = headers[byte];
    header = {.least_count = static_cast<std::uint16_t>(byte % 2 * 256 + 1), .count_mask = 0xFF, .size = 2};
    if (byte / 64 == kRepeatRun) {
      header = {.least_count = static_cast<std::uint16_t>(byte % 8 + kShortestRepeat), .size = 1};
      header.width = byte / 8 * 8 + 8;
      header.least_bits = 8 + header.width;
    } else if (byte / 64 == kDirectRun) {
      header.stride = header.width = packed_width(byte / 2);
      header.least_bits = 16 + header.least_count * header.width + 7;
    } else if (byte / 2 == kDeltaRun * 32) {
      // A longer repeat, if its value has one byte and its step is 0.
      header.irregular_bits = 0xFF80'0000;
      header.width = 8;
      header.least_bits = 32;
    } else {
      header.irregular_bits = 0xFF;
    }
  }
  return headers;
}();

}  // namespace jaldi
