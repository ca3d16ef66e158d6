#include "operators/formats/positions.h"

#include <cstring>

#include "operators/formats/bit_unpacking.h"

namespace jaldi {
namespace {

/// Moves kBytes for each value, or its width if that is 0. That may be more, since both sides are padded.
template <std::size_t kBytes, bool kIsWidth = false>
void gather(const std::byte* values, std::size_t any_width, Positions positions, std::byte* out) {
  const std::size_t width = kIsWidth ? kBytes : any_width;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < positions.count; ++i) {
    std::memcpy(out + i * width, values + (positions.base + positions.offsets[i]) * width,
                kBytes > 0 ? kBytes : width);
  }
}

Buffer gather_any_width(const Buffer& values, std::size_t width, const Positions& positions) {
  Buffer picked = Buffer::allocate(positions.count * width);
  (width == 4    ? gather<4, true>
   : width == 8  ? gather<8, true>
   : width < 8   ? gather<8>
   : width <= 16 ? gather<16>
                 : gather<0>)(values.data(), width, positions, picked.data());
  return picked;
}

}  // namespace

Buffer pick(const Buffer& values, std::size_t width, const Positions& positions) {
  if (positions.count == 0) return Buffer::allocate(0);
  if (positions.is_range()) return values.slice(positions.base * width, positions.count * width);
  const bool is_dense = positions[positions.count - 1] - positions[0] < 2 * positions.count;
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(values.data()) % sizeof(std::uint32_t) == 0;
  if (width != sizeof(std::uint32_t) || !is_dense || !is_aligned)
    return gather_any_width(values, width, positions);
  Buffer picked = Buffer::of<std::uint32_t>(positions.count);
  pick_ascending(values.data<std::uint32_t>() + positions[0], positions.offsets, positions.count,
                 picked.data<std::uint32_t>());
  return picked;
}

Buffer pick_any(const Buffer& values, std::size_t width, std::span<const std::uint32_t> places) {
  return gather_any_width(values, width, {0, places.data(), places.size()});
}

}  // namespace jaldi
