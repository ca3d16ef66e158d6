#include "operators/expression/bitmap_lookup.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/expression/bitmap_lookup.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::uint32_t, 16>;
using Vector = hn::Vec<Tag>;
constexpr Tag kTag;

/// The bit of each value, which for one outside the set's range is the clear one at its end.
HWY_INLINE Vector bits_of(const std::int32_t* values, std::size_t /*left*/, const NumberBitmap& set) {
  const Vector numbers = hn::LoadU(kTag, reinterpret_cast<const std::uint32_t*>(values));
  return hn::Min(hn::Sub(numbers, hn::Set(kTag, set.first)), hn::Set(kTag, set.size));
}

HWY_INLINE Vector bits_of(const std::int64_t* values, std::size_t left, const NumberBitmap& set) {
  constexpr hn::Repartition<std::uint64_t, Tag> kWide;
  const auto half = [&](std::size_t from) HWY_ATTR {
    const auto numbers = hn::LoadU(kWide, reinterpret_cast<const std::uint64_t*>(values + from));
    return hn::Min(hn::Sub(numbers, hn::Set(kWide, set.first)), hn::Set(kWide, set.size));
  };
  // The padding has room for one vector only.
  return hn::OrderedTruncate2To(kTag, half(0), half(left > hn::Lanes(kWide) ? hn::Lanes(kWide) : 0));
}

/// `words_at(places)` gives those of the set's 32-bit words.
template <typename T, typename WordsAt>
HWY_INLINE std::size_t select_with(const T* values, std::size_t rows, const NumberBitmap set, RowId* out,
                                   WordsAt words_at) {
  const std::size_t lanes = hn::Lanes(kTag);
  std::size_t count = 0;
  Vector ids = hn::Iota(kTag, 0);
  for (std::size_t row = 0; row < rows; row += lanes, ids = hn::Add(ids, hn::Set(kTag, lanes))) {
    const Vector bits = bits_of(values + row, rows - row, set);
    const Vector shifted = hn::Shr(words_at(hn::ShiftRight<5>(bits)), hn::And(bits, hn::Set(kTag, 31)));
    const auto members = hn::And(hn::TestBit(shifted, hn::Set(kTag, 1)), hn::Lt(ids, hn::Set(kTag, rows)));
    if (HWY_LIKELY(row + lanes <= rows)) {
      hn::StoreU(hn::Compress(ids, members), kTag, out + count);
    } else {
      hn::StoreN(hn::Compress(ids, members), kTag, out + count, rows - row);
    }
    count += hn::CountTrue(kTag, members);
  }
  return count;
}

/// Words that lie within two vectors.
HWY_INLINE Vector near_words(const std::uint32_t* words, Vector places) {
  const std::size_t lanes = hn::Lanes(kTag);
  return hn::TwoTablesLookupLanes(kTag, hn::LoadU(kTag, words), hn::LoadU(kTag, words + lanes),
                                  hn::IndicesFromVec(kTag, hn::And(places, hn::Set(kTag, 2 * lanes - 1))));
}

}  // namespace

template <typename T>
std::size_t select_members(const T* values, std::size_t rows, const NumberBitmap& set, RowId* out) {
  const auto* words = reinterpret_cast<const std::uint32_t*>(set.words);
  const std::size_t pair = 2 * hn::Lanes(kTag), word_count = set.size / 32 + 1;
  // Several permutes take less time than one gather.
  constexpr std::size_t kMostPairs = 4;
  if (word_count <= kMostPairs * pair) {
    std::uint32_t copy[kMostPairs * 2 * hn::MaxLanes(kTag)]{};
    std::copy_n(words, word_count, copy);
    return select_with(values, rows, set, out, [&](Vector places) HWY_ATTR {
      Vector found = near_words(copy, places);
      for (std::size_t first = pair; first < word_count; first += pair)
        found = hn::IfThenElse(hn::Lt(places, hn::Set(kTag, first)), found, near_words(copy + first, places));
      return found;
    });
  }
  return select_with(values, rows, set, out, [=](Vector places) HWY_ATTR {
    // Sorted keys stay close to the first.
    const std::uint32_t first = hn::GetLane(places);
    const Vector steps = hn::Sub(places, hn::Set(kTag, first));
    if (hn::AllTrue(kTag, hn::Lt(steps, hn::Set(kTag, hn::Lanes(kTag)))))
      return hn::TableLookupLanes(hn::LoadU(kTag, words + first), hn::IndicesFromVec(kTag, steps));
    return hn::GatherIndex(kTag, words, hn::BitCast(hn::RebindToSigned<Tag>(), places));
  });
}

}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

Buffer mark_numbers(RowIds numbers, std::size_t size) {
  Buffer words = make_bitmap(size + 1, false);
  for (const RowId number : numbers) set_bit(words.data<std::uint64_t>(), number);
  return words;
}

std::size_t select_members(const std::int32_t* values, std::size_t rows, const NumberBitmap& set,
                           RowId* out) {
  HWY_EXPORT_T(kNarrow, select_members<std::int32_t>);
  return HWY_DYNAMIC_DISPATCH_T(kNarrow)(values, rows, set, out);
}

std::size_t select_members(const std::int64_t* values, std::size_t rows, const NumberBitmap& set,
                           RowId* out) {
  HWY_EXPORT_T(kWide, select_members<std::int64_t>);
  return HWY_DYNAMIC_DISPATCH_T(kWide)(values, rows, set, out);
}

}  // namespace jaldi
#endif
