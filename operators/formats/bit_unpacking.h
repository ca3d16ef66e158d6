#pragma once

#include <cstddef>
#include <cstdint>

// Kernels over numbers of up to 32 bits, packed from the lowest bit up. They read and write up to
// Buffer::kPadding bytes past what they are asked for.

namespace jaldi {

struct PackedRun {
  const std::uint8_t* bytes;
  std::uint32_t width;
  std::uint32_t count;
};

void unpack_range(const PackedRun& run, std::uint32_t first, std::size_t count, std::uint32_t* out);

/// Unpacks the numbers at the ascending places `base + offsets[i]` for as long as those are inside the run,
/// and returns how many were.
std::size_t unpack_selected(const PackedRun& run, std::uint32_t base, const std::uint32_t* offsets,
                            std::size_t count, std::uint32_t* out);

/// out[i] = values[offsets[i] - offsets[0]], for offsets that ascend and are mostly close together.
void pick_ascending(const std::uint32_t* values, const std::uint32_t* offsets, std::size_t count,
                    std::uint32_t* out);

std::uint32_t largest_of(const std::uint32_t* values, std::size_t count);

}  // namespace jaldi
