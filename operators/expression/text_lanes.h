// For kernels in which each 64-bit lane has a text of its own. Highway includes it once for each target.
#if defined(JALDI_TEXT_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef JALDI_TEXT_LANES
#undef JALDI_TEXT_LANES
#else
#define JALDI_TEXT_LANES
#endif

#include <hwy/highway.h>

#include <string_view>

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using WordTag = hn::CappedTag<std::uint64_t, 8>;
using Words = hn::Vec<WordTag>;
using Flags = hn::Mask<WordTag>;
inline constexpr WordTag kWords;
inline constexpr hn::RebindToSigned<WordTag> kSigned;

/// The first 8 bytes as a lane holds them.
constexpr std::uint64_t word_of(std::string_view text) {
  std::uint64_t word = 0;
  for (std::size_t at = 0; at < text.size() && at < sizeof word; ++at)
    word |= std::uint64_t{static_cast<std::uint8_t>(text[at])} << 8 * at;
  return word;
}

HWY_INLINE Words all(std::uint64_t word) { return hn::Set(kWords, word); }

/// As signed numbers.
HWY_INLINE Flags above(Words words, std::int64_t limit) {
  return hn::RebindMask(kWords, hn::Gt(hn::BitCast(kSigned, words), hn::Set(kSigned, limit)));
}

/// With zeros from byte `counts` on, which may be negative or over 8.
HWY_INLINE Words first_bytes(Words words, Words counts) {
  const Words unwanted = hn::ShiftLeft<3>(all(8) - counts) & all(63);
  return hn::IfThenElse(above(counts, 8), words,
                        hn::IfThenElseZero(above(counts, 0), words & (all(~0ULL) >> unwanted)));
}

/// Tells which texts equal one of at most 8 bytes.
class WordTest {
 public:
  HWY_INLINE explicit WordTest(std::string_view text)
      : word_(all(word_of(text))), size_(all(text.size())), mask_(first_bytes(all(~0ULL), size_)) {}

  HWY_INLINE Flags operator()(Words first_words, Words sizes) const {
    return hn::And(hn::Eq(first_words & mask_, word_), hn::Eq(sizes, size_));
  }

 private:
  Words word_;
  Words size_;
  Words mask_;
};

}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
