#include "operators/formats/text/mark_finder.h"

#include <bit>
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
constexpr hn::CappedTag<std::uint8_t, kChunk> kBytes;
using Bytes = hn::Vec<decltype(kBytes)>;

HWY_INLINE Bytes all(char byte) { return hn::Set(kBytes, static_cast<std::uint8_t>(byte)); }

HWY_INLINE Bytes load(const char* text) {
  return hn::LoadU(kBytes, reinterpret_cast<const std::uint8_t*>(text));
}

/// A bit for each of 64 bytes that equals one of `wanted`.
HWY_INLINE std::uint64_t match(const char* chunk, auto... wanted) {
  std::uint64_t bits = 0;
  HWY_UNROLL(4)
  for (std::size_t at = 0; at < kChunk; at += hn::Lanes(kBytes)) {
    const Bytes bytes = load(chunk + at);
    auto found = hn::MaskFalse(kBytes);
    ((found = hn::Or(found, hn::Eq(bytes, wanted))), ...);
    bits |= hn::BitsFromMask(kBytes, found) << at;
  }
  return bits;
}

/// For each set bit, stores `first` plus its place, and with `kinds` that byte of the chunk too. It writes at
/// least kAtOnce, since their number cannot be predicted.
template <int kAtOnce, typename Kinds>
HWY_INLINE void store_places(std::uint64_t bits, const char* chunk, std::uint32_t first, std::uint32_t* out,
                             Kinds kinds) {
  constexpr bool kHasKinds = !std::is_null_pointer_v<Kinds>;
  const std::uint32_t* const end = out + hwy::PopCount(bits);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  if constexpr (kAtOnce > 2) {
    constexpr hn::Full512<std::uint32_t> kPlaces;
    const auto is_set = hn::LoadMaskBits(kBytes, reinterpret_cast<const std::uint8_t*>(&bits));
    if constexpr (kHasKinds)
      hn::StoreU(hn::Compress(load(chunk), is_set), kBytes, reinterpret_cast<std::uint8_t*>(kinds));
    for (Bytes places = hn::Compress(hn::Iota(kBytes, 0), is_set);;
         places = hn::SlideDownBlocks<1>(kBytes, places)) {
      hn::StoreU(hn::PromoteTo(kPlaces, hn::ExtractBlock<0>(places)) + hn::Set(kPlaces, first), kPlaces, out);
      if ((out += hn::Lanes(kPlaces)) >= end) [[likely]]
        return;
    }
  }
#endif
  do {
    HWY_UNROLL(10)
    for (int i = 0; i < kAtOnce; ++i, bits &= bits - 1) {
      const int place = std::countr_zero(bits);
      *out++ = first + place;
      if constexpr (kHasKinds) *kinds++ = chunk[place % kChunk];
    }
  } while (out < end);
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
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    constexpr hn::Full128<std::uint64_t> kPair;
    quotes = hn::GetLane(hn::CLMulLower(hn::Set(kPair, quotes), hn::Set(kPair, ~0ULL)));
#else
    for (int shift = 1; shift < 64; shift *= 2) quotes ^= quotes << shift;
#endif
    quotes ^= open_;
    open_ = 0 - (quotes >> 63);
    return quotes;
  }

  /// `bare` are the bytes of fields that are outside quotes.
  HWY_INLINE void check(std::uint64_t quotes, std::uint64_t quoted, std::uint64_t bare) {
    const std::uint64_t after_quote = quotes << 1 | std::exchange(last_quotes_, quotes) >> 63;
    const std::uint64_t after_bare = bare << 1 | std::exchange(last_bare_, bare) >> 63;
    stray |= (after_quote & bare) | (after_bare & quotes);
    doubled |= after_quote & quotes & quoted;
  }

  std::uint64_t stray = 0;
  std::uint64_t doubled = 0;

 private:
  std::uint64_t open_ = 0;
  std::uint64_t last_quotes_ = 0;
  std::uint64_t last_bare_ = 0;
};

/// Calls `visit(at, inside)` for each chunk, with the bytes of it that are not padding.
HWY_INLINE void for_each_chunk(std::size_t size, auto visit) {
  std::size_t at = 0;
  for (; at + kChunk <= size; at += kChunk) visit(at, ~0ULL);
  visit(at, (1ULL << (size - at)) - 1);
}

/// Writes each mark's offset and byte, and returns their number.
template <bool kHasEscapes, bool kHasQuotes, int kUsualMarks = 10>
[[gnu::flatten]] std::size_t find_all(std::string_view text, MarkBytes bytes, std::uint32_t* offsets,
                                      char* kinds, QuoteFindings& findings) {
  const Bytes delimiter = all(bytes.delimiter), escape = all(bytes.escape.value_or(0)),
              quote = all(bytes.quote.value_or(0));
  std::size_t count = 0;
  bool is_escaped = false;
  QuoteTracker tracker;
  std::uint64_t quoted_breaks = 0;
  for_each_chunk(text.size(), [&](std::size_t at, std::uint64_t inside) HWY_ATTR {
    const char* chunk = text.data() + at;
    const std::uint64_t ends = match(chunk, all('\n'), all('\r')) & inside;
    std::uint64_t live = inside;
    if constexpr (kHasEscapes) live &= ~escaped_bytes(match(chunk, escape) & inside, is_escaped);
    std::uint64_t marks = ends | (match(chunk, delimiter) & live);
    if constexpr (kHasQuotes) {
      const std::uint64_t quotes = match(chunk, quote) & live;
      const std::uint64_t quoted = tracker.quoted_bytes(quotes);
      quoted_breaks |= ends & quoted;
      tracker.check(quotes, quoted, inside & ~(marks | quotes | quoted));
      marks &= ~quoted;
    }
    store_places<kUsualMarks>(marks, chunk, at, offsets + count, kinds + count);
    count += hwy::PopCount(marks);
  });
  findings = {quoted_breaks != 0, tracker.stray != 0, kHasEscapes || tracker.doubled != 0};
  return count;
}

std::size_t find_marks(std::string_view text, MarkBytes bytes, std::uint32_t* offsets, char* kinds,
                       QuoteFindings& findings) {
  const auto find = bytes.quote               ? (bytes.escape ? find_all<true, true> : find_all<false, true>)
                    : bytes.escape            ? find_all<true, false>
                    : bytes.delimiter == '\n' ? find_all<false, false, 2>
                                              : find_all<false, false>;
  return find(text, bytes, offsets, kinds, findings);
}

/// Writes the number of each mark that is a CR or an LF, counting from 1, and returns how many are.
[[gnu::flatten]] std::size_t find_breaks(std::string_view kinds, std::uint32_t* breaks) {
  std::size_t count = 0;
  for_each_chunk(kinds.size(), [&](std::size_t at, std::uint64_t inside) HWY_ATTR {
    const std::uint64_t ends = match(kinds.data() + at, all('\n'), all('\r')) & inside;
    store_places<8>(ends, nullptr, at + 1, breaks + count, nullptr);
    count += hwy::PopCount(ends);
  });
  return count;
}

}  // namespace
}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(find_marks);
HWY_EXPORT(find_breaks);

void TextMarks::start(std::size_t most_marks) {
  offsets = offset_room_.get(most_marks + 1);
  offsets[0] = UINT32_MAX;
  lines.clear();
}

QuoteFindings TextMarks::find(std::string_view text, MarkBytes bytes) {
  // Looking for a byte takes a small part of the time that heeding it does.
  if (bytes.escape && text.find(*bytes.escape) == text.npos) bytes.escape.reset();
  if (bytes.quote && text.find(*bytes.quote) == text.npos) bytes.quote.reset();
  start(text.size());
  char* kinds = kind_room_.get(text.size());
  QuoteFindings findings;
  const std::size_t count = HWY_DYNAMIC_DISPATCH(find_marks)(text, bytes, offsets + 1, kinds, findings);
  std::uint32_t* breaks = break_room_.get(count);
  lines.resize(HWY_DYNAMIC_DISPATCH(find_breaks)({kinds, count}, breaks));

  MarkedLine* line = lines.data();
  const bool has_returns = std::string_view(kinds, count).find('\r') != std::string_view::npos;
  const std::uint32_t* const marks = offsets;
  std::uint32_t previous = 0;
  bool follows_return = false;
  for (const std::uint32_t mark : std::span(breaks, lines.size())) {
    *line = {previous, mark - previous};
    line += follows_return ? 0 : 1;
    follows_return = has_returns && kinds[mark - 1] == '\r' && text.data()[marks[mark] + 1] == '\n';
    previous = mark;
  }
  lines.resize(line - lines.data());
  return findings;
}

}  // namespace jaldi
#endif
