// Highway includes this once for each target.
#if defined(JALDI_BIT_UNPACKING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef JALDI_BIT_UNPACKING_INL_H
#undef JALDI_BIT_UNPACKING_INL_H
#else
#define JALDI_BIT_UNPACKING_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE::packed {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::uint32_t, 16>;
using Vector = hn::Vec<Tag>;
inline constexpr Tag kTag;

/// For each lane, the 32 bits that begin `bits` into one vector's worth of `bytes`.
HWY_INLINE Vector permute_bits(const std::uint8_t* bytes, Vector bits) {
  const Vector words = hn::BitCast(kTag, hn::LoadU(hn::Repartition<std::uint8_t, Tag>(), bytes));
  const Vector last_lane = hn::Set(kTag, hn::Lanes(kTag) - 1);
  const auto words_at = [&](Vector index) HWY_ATTR {
    return hn::TableLookupLanes(words, hn::IndicesFromVec(kTag, hn::And(index, last_lane)));
  };
  const Vector index = hn::ShiftRight<5>(bits);
  const Vector low = hn::Shr(words_at(index), hn::And(bits, hn::Set(kTag, 31)));
  const Vector high = hn::ShiftLeft<1>(words_at(hn::Add(index, hn::Set(kTag, 1))));
  return hn::Or(low, hn::Shl(high, hn::AndNot(bits, hn::Set(kTag, 31))));
}

}  // namespace jaldi::HWY_NAMESPACE::packed
HWY_AFTER_NAMESPACE();

#endif
