#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/memory/buffer.h"

namespace jaldi {

/// Some places in a page, ascending: `base + offsets[i]`, or `base + i` if there are no offsets.
/// The sum wraps, so `base` can stand for a window that began before the page did.
struct Positions {
  std::uint32_t base = 0;
  const std::uint32_t* offsets = nullptr;
  std::size_t count = 0;

  /// A range if `offsets`, of which there are some, have no gaps.
  static Positions of(std::uint32_t base, std::span<const std::uint32_t> offsets) {
    const bool is_range = offsets.back() - offsets.front() == offsets.size() - 1;
    return is_range ? Positions{base + offsets.front(), nullptr, offsets.size()}
                    : Positions{base, offsets.data(), offsets.size()};
  }

  [[nodiscard]] bool is_range() const { return offsets == nullptr; }
  std::uint32_t operator[](std::size_t i) const {
    return base + (is_range() ? static_cast<std::uint32_t>(i) : offsets[i]);
  }
};

/// The values at `positions`. A range shares the bytes.
Buffer pick(const Buffer& values, std::size_t width, const Positions& positions);
/// The values at some places in any order.
Buffer pick_any(const Buffer& values, std::size_t width, std::span<const std::uint32_t> places);

}  // namespace jaldi
