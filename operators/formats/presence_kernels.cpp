#include "operators/formats/presence_kernels.h"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/formats/presence_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Gives the lanes whose bit is set the first of `values`.
template <typename Lanes>
HWY_INLINE hn::Vec<Lanes> expand(Lanes lanes, hn::Vec<Lanes> values, std::uint64_t bits,
                                 hn::Mask<Lanes> mask) {
  if constexpr (HWY_TARGET == HWY_AVX2) {
    // Highway's own builds its table anew for each vector.
    static constexpr auto kRanks = [] {
      std::array<std::array<std::uint8_t, 8>, 256> ranks{};
      for (unsigned set = 0; set < 256; ++set) {
        for (unsigned lane = 0; lane < 8; ++lane) ranks[set][lane] = std::popcount(set & ((1U << lane) - 1));
      }
      return ranks;
    }();
    const auto ranks =
        hn::PromoteTo(lanes, hn::LoadU(hn::Rebind<std::uint8_t, Lanes>(), kRanks[bits].data()));
    return hn::TableLookupLanes(values, hn::IndicesFromVec(lanes, ranks));
  } else {
    return hn::Expand(values, mask);
  }
}

template <typename T>
void spread_vectors(const T* values, const std::uint64_t* validity, std::size_t rows, T filler, T* out) {
  constexpr hn::CappedTag<T, Buffer::kPadding / sizeof(T)> kLanes;
  const std::size_t lanes = hn::Lanes(kLanes);
  for (std::size_t row = 0; row < rows; row += lanes) {
    const std::uint64_t bits = validity[row / 64] >> row % 64 & ((1ULL << lanes) - 1);
    const auto valid = hn::LoadMaskBits(kLanes, reinterpret_cast<const std::uint8_t*>(&bits));
    hn::StoreU(hn::IfThenElse(valid, expand(kLanes, hn::LoadU(kLanes, values), bits, valid),
                              hn::Set(kLanes, filler)),
               kLanes, out + row);
    values += std::popcount(bits);
  }
}

std::size_t rank_rows(const std::uint32_t* bitmap, const std::uint32_t* ranks, const Positions& positions,
                      std::uint64_t* validity, std::uint32_t* out) {
  constexpr hn::CappedTag<std::uint32_t, 16> kLanes;
  const std::size_t lanes = hn::Lanes(kLanes);
  const auto [base, offsets, size] = positions;
  std::size_t count = 0;
  std::uint64_t valid_word = 0;
  for (std::size_t i = 0; i < size; i += lanes) {
    const std::size_t some = std::min(lanes, size - i);
    const std::uint32_t last = offsets[i + some - 1];
    const auto rows =
        hn::Add(hn::LoadNOr(hn::Set(kLanes, last), kLanes, offsets + i, some), hn::Set(kLanes, base));
    const auto words = hn::ShiftRight<5>(rows);
    const std::uint32_t first_word = (base + offsets[i]) / 32;
    const bool are_close = (base + last) / 32 - first_word < lanes;
    const auto look_up = [&](const std::uint32_t* table) HWY_ATTR {
      if (!are_close)
        return hn::GatherIndex(kLanes, table, hn::BitCast(hn::RebindToSigned<decltype(kLanes)>(), words));
      return hn::TableLookupLanes(hn::LoadU(kLanes, table + first_word),
                                  hn::IndicesFromVec(kLanes, hn::Sub(words, hn::Set(kLanes, first_word))));
    };
    // Each row's own bit on top, with those before it below.
    const auto bits = hn::Shl(look_up(bitmap), hn::AndNot(rows, hn::Set(kLanes, 31)));
    const auto valid = hn::And(hn::TestBit(bits, hn::Set(kLanes, 1U << 31)), hn::FirstN(kLanes, some));
    const auto places = hn::Add(look_up(ranks), hn::PopulationCount(hn::ShiftLeft<1>(bits)));
    hn::StoreU(hn::Compress(places, valid), kLanes, out + count);
    std::uint64_t valid_bits = 0;
    hn::StoreMaskBits(kLanes, valid, reinterpret_cast<std::uint8_t*>(&valid_bits));
    count += std::popcount(valid_bits);
    validity[i / 64] = valid_word = (i % 64 == 0 ? 0 : valid_word) | valid_bits << i % 64;
  }
  return count;
}

}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(rank_rows);

void spread_words(const std::uint32_t* values, const std::uint64_t* validity, std::size_t rows,
                  std::uint32_t filler, std::uint32_t* out) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(spread_vectors<std::uint32_t>)(values, validity, rows, filler, out);
}

void spread_words(const std::uint64_t* values, const std::uint64_t* validity, std::size_t rows,
                  std::uint64_t filler, std::uint64_t* out) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(spread_vectors<std::uint64_t>)(values, validity, rows, filler, out);
}

std::size_t rank_rows(const std::uint32_t* bitmap, const std::uint32_t* ranks, const Positions& rows,
                      std::uint64_t* validity, std::uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(rank_rows)(bitmap, ranks, rows, validity, out);
}

}  // namespace jaldi
#endif
