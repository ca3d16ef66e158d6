#include "operators/formats/text/mark_finder.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/formats/text/mark_finder.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kChunk = 64;

/// A bit for each of 64 bytes that equals `wanted`.
HWY_INLINE std::uint64_t match(const char* chunk, char wanted) {
  constexpr hn::CappedTag<std::uint8_t, kChunk> kBytes;
  const auto pattern = hn::Set(kBytes, static_cast<std::uint8_t>(wanted));
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < kChunk; at += hn::Lanes(kBytes)) {
    const auto bytes = hn::LoadU(kBytes, reinterpret_cast<const std::uint8_t*>(chunk + at));
    bits |= hn::BitsFromMask(kBytes, hn::Eq(bytes, pattern)) << at;
  }
  return bits;
}

/// Stores `first` plus the place of each set bit, with no branch that depends on them.
HWY_INLINE void store_places(std::uint64_t bits, std::uint32_t first, std::uint32_t* out) {
  constexpr hn::CappedTag<std::uint32_t, 16> kPlaces;
  const std::size_t lanes = hn::Lanes(kPlaces);
  auto places = hn::Iota(kPlaces, first);
  HWY_UNROLL(4)
  for (std::size_t at = 0; at < kChunk; at += lanes) {
    const std::uint64_t part = (bits >> at) & ((1U << lanes) - 1);
    hn::StoreU(hn::CompressBits(places, reinterpret_cast<const std::uint8_t*>(&part)), kPlaces, out);
    out += hwy::PopCount(part);
    places = hn::Add(places, hn::Set(kPlaces, lanes));
  }
}

/// The bytes that follow an escape which is not itself escaped. `carry` says so of a chunk's first byte.
HWY_INLINE std::uint64_t escaped_bytes(std::uint64_t escapes, bool& carry) {
  std::uint64_t escaped = carry ? 1 : 0;
  carry = false;
  for (escapes &= ~escaped; escapes != 0; escapes &= (escapes - 1) & ~escaped) {
    const std::uint64_t lowest = escapes & -escapes;
    escaped |= lowest << 1;
    carry = lowest >> 63 != 0;
  }
  return escaped;
}

MarkCounts find_marks(std::string_view text, char delimiter, std::optional<char> escape, std::uint32_t* marks,
                      std::uint32_t* breaks) {
  MarkCounts counts;
  bool carry = false;
  for (std::size_t at = 0; at < text.size(); at += kChunk) {
    const char* chunk = text.data() + at;
    const std::uint64_t inside = text.size() - at < kChunk ? (1ULL << (text.size() - at)) - 1 : ~0ULL;
    std::uint64_t ends = (match(chunk, '\n') | match(chunk, '\r')) & inside;
    std::uint64_t delimiters = match(chunk, delimiter) & inside;
    if (escape) delimiters &= ~escaped_bytes(match(chunk, *escape), carry);
    const std::uint64_t all = delimiters | ends;
    store_places(all, at, marks + counts.marks);
    // The first round runs even without a line break, as there is no predicting whether a chunk has one.
    do {
      breaks[counts.breaks] = counts.marks + hwy::PopCount(all & ~ends & (ends - 1));
      counts.breaks += ends != 0;
      ends &= ends - 1;
    } while (ends != 0);
    counts.marks += hwy::PopCount(all);
  }
  return counts;
}

}  // namespace
}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(find_marks);

MarkCounts find_marks(std::string_view text, char delimiter, std::optional<char> escape, std::uint32_t* marks,
                      std::uint32_t* breaks) {
  return HWY_DYNAMIC_DISPATCH(find_marks)(text, delimiter, escape, marks, breaks);
}

}  // namespace jaldi
#endif
