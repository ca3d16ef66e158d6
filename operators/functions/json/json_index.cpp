#include "operators/functions/json/json_index.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/functions/json/json_index.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void classify_json_bytes(std::string_view text, std::uint8_t* specials, std::uint8_t* non_digits) {
  constexpr hn::CappedTag<std::uint8_t, Buffer::kPadding> kBytes;
  const auto all = [&](std::uint8_t byte) HWY_ATTR { return hn::Set(kBytes, byte); };
  for (std::size_t at = 0; at < text.size(); at += hn::Lanes(kBytes)) {
    const auto bytes = hn::LoadU(kBytes, reinterpret_cast<const std::uint8_t*>(text.data() + at));
    // Without this bit, a quote is the next byte after the control characters.
    const auto is_quote_or_control = hn::Lt(hn::Xor(bytes, all('"' ^ ' ')), all(' ' + 1));
    hn::StoreMaskBits(kBytes, hn::Or(is_quote_or_control, hn::Eq(bytes, all('\\'))), specials + at / 8);
    hn::StoreMaskBits(kBytes, hn::Gt(hn::Sub(bytes, all('0')), all(9)), non_digits + at / 8);
  }
}

}  // namespace
}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(classify_json_bytes);

JsonIndex::JsonIndex(std::string_view text, Scratch<std::uint64_t>& room) : text_(text.data()) {
  const std::size_t last = text.size() / 64;
  const std::size_t words = last + 3;
  std::uint64_t* const specials = room.get(2 * words);
  std::uint64_t* const non_digits = specials + words;
  specials_ = reinterpret_cast<std::uint8_t*>(specials);
  non_digits_ = reinterpret_cast<std::uint8_t*>(non_digits);
  HWY_DYNAMIC_DISPATCH(classify_json_bytes)(text, reinterpret_cast<std::uint8_t*>(specials),
                                            reinterpret_cast<std::uint8_t*>(non_digits));
  for (std::uint64_t* bits : {specials, non_digits}) {
    bits[last] |= ~0ULL << text.size() % 64;
    bits[last + 1] = bits[last + 2] = ~0ULL;
  }
}

}  // namespace jaldi
#endif
