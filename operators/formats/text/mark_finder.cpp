#include "operators/formats/text/mark_finder.h"

#include <numeric>
#include <utility>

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

/// The bytes of the chunk at `at` that are not padding.
HWY_INLINE std::uint64_t bytes_inside(std::string_view text, std::size_t at) {
  return text.size() - at < kChunk ? (1ULL << (text.size() - at)) - 1 : ~0ULL;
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

/// Follows quotes from chunk to chunk.
class QuoteTracker {
 public:
  /// The bytes from each opening quote up to its closing one.
  HWY_INLINE std::uint64_t quoted_bytes(std::uint64_t quotes) {
    for (int shift = 1; shift < 64; shift *= 2) quotes ^= quotes << shift;
    quotes ^= open_;
    open_ = 0 - (quotes >> 63);
    return quotes;
  }

  HWY_INLINE void check(std::uint64_t quotes, std::uint64_t quoted, std::uint64_t marks,
                        std::uint64_t inside) {
    const std::uint64_t opening = quotes & quoted;
    const std::uint64_t closing = quotes & ~quoted;
    const std::uint64_t after_mark = marks << 1 | std::exchange(ended_with_mark_, marks >> 63);
    const std::uint64_t after_closing = closing << 1 | std::exchange(ended_with_closing_, closing >> 63);
    stray |= (opening & ~(after_mark | after_closing)) | (after_closing & inside & ~(marks | opening));
    doubled |= opening & after_closing;
  }

  std::uint64_t stray = 0;
  std::uint64_t doubled = 0;

 private:
  std::uint64_t open_ = 0;
  std::uint64_t ended_with_mark_ = 1;
  std::uint64_t ended_with_closing_ = 0;
};

template <bool kHasQuotes>
FoundMarks find_all(std::string_view text, MarkBytes bytes, std::uint32_t* marks, std::uint32_t* breaks) {
  std::size_t mark_count = 0;
  std::size_t break_count = 0;
  bool carry = false;
  QuoteTracker tracker;
  std::uint64_t any_escapes = 0;
  std::uint64_t quoted_breaks = 0;
  for (std::size_t at = 0; at < text.size(); at += kChunk) {
    const char* chunk = text.data() + at;
    const std::uint64_t inside = bytes_inside(text, at);
    std::uint64_t ends = (match(chunk, '\n') | match(chunk, '\r')) & inside;
    std::uint64_t live = inside;
    if (bytes.escape) {
      const std::uint64_t escapes = match(chunk, *bytes.escape) & inside;
      any_escapes |= escapes;
      live &= ~escaped_bytes(escapes, carry);
    }
    std::uint64_t all = (match(chunk, bytes.delimiter) & live) | ends;
    if constexpr (kHasQuotes) {
      const std::uint64_t quotes = match(chunk, *bytes.quote) & live;
      const std::uint64_t quoted = tracker.quoted_bytes(quotes);
      quoted_breaks |= ends & quoted;
      ends &= ~quoted;
      all &= ~quoted;
      tracker.check(quotes, quoted, all, inside);
    }
    store_places(all, at, marks + mark_count);
    // The first round runs even without a line break, as there is no predicting whether a chunk has one.
    do {
      breaks[break_count] = mark_count + hwy::PopCount(all & ~ends & (ends - 1));
      break_count += ends != 0;
      ends &= ends - 1;
    } while (ends != 0);
    mark_count += hwy::PopCount(all);
  }
  return {mark_count, break_count, quoted_breaks != 0, tracker.stray != 0,
          (any_escapes | tracker.doubled) != 0};
}

/// For lines that are one field each, where marks are few.
FoundMarks find_breaks(std::string_view text, std::uint32_t* marks, std::uint32_t* breaks) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); at += kChunk) {
    std::uint64_t ends =
        (match(text.data() + at, '\n') | match(text.data() + at, '\r')) & bytes_inside(text, at);
    do {
      marks[count] = at + hwy::PopCount(~ends & (ends - 1));
      count += ends != 0;
      ends &= ends - 1;
    } while (ends != 0);
  }
  std::iota(breaks, breaks + count, 0);
  return {count, count};
}

FoundMarks find_marks(std::string_view text, MarkBytes bytes, std::uint32_t* marks, std::uint32_t* breaks) {
  if (bytes.delimiter == '\n' && !bytes.quote) return find_breaks(text, marks, breaks);
  return bytes.quote ? find_all<true>(text, bytes, marks, breaks)
                     : find_all<false>(text, bytes, marks, breaks);
}

}  // namespace
}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(find_marks);

FoundMarks find_marks(std::string_view text, MarkBytes bytes, std::uint32_t* marks, std::uint32_t* breaks) {
  return HWY_DYNAMIC_DISPATCH(find_marks)(text, bytes, marks, breaks);
}

}  // namespace jaldi
#endif
