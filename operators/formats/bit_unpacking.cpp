#include "operators/formats/bit_unpacking.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/formats/bit_unpacking.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "operators/formats/bit_unpacking-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {
namespace {

using namespace packed;

/// Vectors pay with eight lanes or more, which also always hold a whole number of bytes, and while a number
/// lies within four bytes wherever it begins.
bool suits_vectors(const PackedRun& run) { return hn::Lanes(kTag) >= 8 && run.width <= 25; }

std::uint32_t mask_of(const PackedRun& run) { return static_cast<std::uint32_t>((1ULL << run.width) - 1); }

std::uint32_t unpack_one(const PackedRun& run, std::uint64_t place) {
  std::uint64_t word = 0;
  std::memcpy(&word, run.bytes + place * run.width / 8, sizeof word);
  return (word >> (place * run.width % 8)) & mask_of(run);
}

/// As permute_bits(), from any distance, for 25 bits.
HWY_INLINE Vector gather_bits(const std::uint8_t* bytes, Vector bits) {
  const auto offsets = hn::BitCast(hn::RebindToSigned<Tag>(), hn::ShiftRight<3>(bits));
  const Vector words = hn::GatherOffset(kTag, reinterpret_cast<const std::uint32_t*>(bytes), offsets);
  return hn::Shr(words, hn::And(bits, hn::Set(kTag, 7)));
}

/// The numbers at `offsets`, which lie from `first` to `last`.
HWY_INLINE Vector unpack_vector(const PackedRun& run, std::uint32_t base, Vector offsets, std::uint32_t first,
                                std::uint32_t last) {
  const std::uint64_t first_bit = std::uint64_t{base + first} * run.width;
  const std::uint8_t* bytes = run.bytes + first_bit / 8;
  const Vector bits = hn::MulAdd(hn::Sub(offsets, hn::Set(kTag, first)), hn::Set(kTag, run.width),
                                 hn::Set(kTag, first_bit % 8));
  const bool is_close = (last - first + 1) * run.width + 7 <= hn::Lanes(kTag) * 32;
  return hn::And(is_close ? permute_bits(bytes, bits) : gather_bits(bytes, bits),
                 hn::Set(kTag, mask_of(run)));
}

}  // namespace

void unpack_range(const PackedRun& packed, std::uint32_t first, std::size_t count, std::uint32_t* out) {
  const PackedRun run = packed;
  if (!suits_vectors(run)) {
    for (std::size_t i = 0; i < count; ++i) out[i] = unpack_one(run, first + i);
    return;
  }
  const std::size_t lanes = hn::Lanes(kTag);
  const std::uint64_t first_bit = std::uint64_t{first} * run.width;
  const Vector bits = hn::MulAdd(hn::Iota(kTag, 0), hn::Set(kTag, run.width), hn::Set(kTag, first_bit % 8));
  const Vector mask = hn::Set(kTag, mask_of(run));
  const std::uint8_t* bytes = run.bytes + first_bit / 8;
  for (std::size_t i = 0; i < count; i += lanes, bytes += lanes / 8 * run.width) {
    hn::StoreU(hn::And(permute_bits(bytes, bits), mask), kTag, out + i);
  }
}

std::size_t unpack_selected(const PackedRun& packed, std::uint32_t base, const std::uint32_t* offsets,
                            std::size_t count, std::uint32_t* out) {
  constexpr std::uint32_t kLongestVectorRun = 1U << 26;  // Its bits can be counted in a lane.
  const PackedRun run = packed;
  const std::size_t lanes = hn::Lanes(kTag);
  std::size_t i = 0;
  if (suits_vectors(run) && run.count <= kLongestVectorRun) {
    for (; i + lanes <= count && base + offsets[i + lanes - 1] < run.count; i += lanes) {
      const Vector some = hn::LoadU(kTag, offsets + i);
      hn::StoreU(unpack_vector(run, base, some, offsets[i], offsets[i + lanes - 1]), kTag, out + i);
    }
    if (i + lanes <= count && base + offsets[i] < run.count) {
      const Vector some = hn::LoadU(kTag, offsets + i);
      const auto is_inside = hn::Lt(hn::Add(some, hn::Set(kTag, base)), hn::Set(kTag, run.count));
      const std::size_t end = i + hn::CountTrue(kTag, is_inside);
      const Vector inside = hn::IfThenElse(is_inside, some, hn::Set(kTag, offsets[i]));
      hn::StoreU(unpack_vector(run, base, inside, offsets[i], offsets[end - 1]), kTag, out + i);
      return end;
    }
  }
  for (; i < count && base + offsets[i] < run.count; ++i) out[i] = unpack_one(run, base + offsets[i]);
  return i;
}

void pick_ascending(const std::uint32_t* values, const std::uint32_t* offsets, std::size_t count,
                    std::uint32_t* out) {
  const std::size_t lanes = hn::Lanes(kTag);
  const std::uint32_t origin = offsets[0];
  const std::uint32_t last = offsets[count - 1];
  std::size_t i = 0;
  for (; i + lanes <= count && offsets[i] + lanes <= last; i += lanes) {
    const std::uint32_t* near = values + (offsets[i] - origin);
    const Vector steps = hn::Sub(hn::LoadU(kTag, offsets + i), hn::Set(kTag, offsets[i]));
    const Vector picked =
        offsets[i + lanes - 1] - offsets[i] < 2 * lanes
            ? hn::TwoTablesLookupLanes(kTag, hn::LoadU(kTag, near), hn::LoadU(kTag, near + lanes),
                                       hn::IndicesFromVec(kTag, steps))
            : hn::GatherIndex(kTag, near, hn::BitCast(hn::RebindToSigned<Tag>(), steps));
    hn::StoreU(picked, kTag, out + i);
  }
  for (; i < count; ++i) out[i] = values[offsets[i] - origin];
}

std::uint32_t largest_of(const std::uint32_t* values, std::size_t count) {
  const std::size_t lanes = hn::Lanes(kTag);
  Vector even = hn::Zero(kTag);
  Vector odd = even;
  std::size_t i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes) {
    even = hn::Max(even, hn::LoadU(kTag, values + i));
    odd = hn::Max(odd, hn::LoadU(kTag, values + i + lanes));
  }
  for (; i < count; i += lanes) even = hn::Max(even, hn::LoadN(kTag, values + i, count - i));
  return hn::ReduceMax(kTag, hn::Max(even, odd));
}

}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(unpack_range);
HWY_EXPORT(unpack_selected);
HWY_EXPORT(pick_ascending);
HWY_EXPORT(largest_of);

void unpack_range(const PackedRun& run, std::uint32_t first, std::size_t count, std::uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(unpack_range)(run, first, count, out);
}

std::size_t unpack_selected(const PackedRun& run, std::uint32_t base, const std::uint32_t* offsets,
                            std::size_t count, std::uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(unpack_selected)(run, base, offsets, count, out);
}

void pick_ascending(const std::uint32_t* values, const std::uint32_t* offsets, std::size_t count,
                    std::uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(pick_ascending)(values, offsets, count, out);
}

std::uint32_t largest_of(const std::uint32_t* values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(largest_of)(values, count);
}

}  // namespace jaldi
#endif
