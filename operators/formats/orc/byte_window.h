#pragma once

#include <cstdint>

#include "operators/formats/orc/orc_errors.h"

namespace jaldi {

/// Those of a stream's bytes that are at hand, consumed from the front. They may end anywhere.
struct ByteWindow {
  const std::uint8_t* next = nullptr;
  const std::uint8_t* end = nullptr;

  [[nodiscard]] std::size_t left() const { return end - next; }

  /// False if the bytes end inside it.
  bool take_varint(std::uint64_t& value) {
    value = 0;
    for (int shift = 0; next != end; shift += 7) {
      if (shift >= 64) throw_damaged("a number does not end");
      value |= std::uint64_t{*next & 0x7FU} << shift;
      if (*next++ < 0x80) return true;
    }
    return false;
  }
};

template <typename Unsigned>
constexpr Unsigned zigzag(Unsigned value) {
  return (value << 1) ^ -(value >> (sizeof value * 8 - 1));
}

template <typename Unsigned>
constexpr Unsigned unzigzag(Unsigned value) {
  return (value >> 1) ^ -(value & 1);
}

}  // namespace jaldi
