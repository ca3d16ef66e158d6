#pragma once

#include <cstddef>
#include <cstdint>

namespace jaldi {

/// Some places in a page, ascending: `base + offsets[i]`, or `base + i` if there are no offsets.
/// The sum wraps, so `base` can stand for a window that began before the page did.
struct Positions {
  std::uint32_t base = 0;
  const std::uint32_t* offsets = nullptr;
  std::size_t count = 0;

  [[nodiscard]] bool is_range() const { return offsets == nullptr; }
  std::uint32_t operator[](std::size_t i) const {
    return base + (is_range() ? static_cast<std::uint32_t>(i) : offsets[i]);
  }
};

}  // namespace jaldi
