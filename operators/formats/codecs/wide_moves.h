#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

// What decompressors copy with where there is room to spare.

namespace jaldi::wide_moves {

inline constexpr std::size_t kMoveWidth = 16;

template <typename T>
T load(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// The two may overlap.
inline void move_bytes(std::uint8_t* target, const std::uint8_t* source) {
  const auto bytes = load<std::array<std::uint8_t, kMoveWidth>>(source);
  std::memcpy(target, &bytes, kMoveWidth);
}

/// A copy whose source runs into its target, and so repeats. Writes up to one move too many.
[[gnu::always_inline]] inline void repeat_pattern(std::uint8_t* out, std::size_t offset, std::size_t length) {
  const std::uint8_t* source = out - offset;
  if (offset ==
      sizeof(std::uint64_t)) {  // A repeated number, whose moves would each wait for the one before.
    const std::array pair{load<std::uint64_t>(source), load<std::uint64_t>(source)};
    for (std::size_t i = 0; i < length; i += sizeof pair) std::memcpy(out + i, &pair, sizeof pair);
    return;
  }
  for (const std::uint8_t* end = out + length; out < end;) {
    const std::size_t ready = std::min<std::size_t>(out - source, kMoveWidth);
    move_bytes(out, source);
    out += ready;
    if (ready == kMoveWidth) source += kMoveWidth;
  }
}

}  // namespace jaldi::wide_moves
