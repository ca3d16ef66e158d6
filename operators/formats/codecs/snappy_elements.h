#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>

#include "operators/formats/codecs/wide_moves.h"

// The elements of a Snappy stream, which are literals and copies, and how to inflate one.

namespace jaldi::snappy_stream {

using namespace wide_moves;

/// The most that an element yields, long literals aside. It takes no more input than that either.
inline constexpr std::size_t kLongestShortElement = 64;
inline constexpr std::size_t kLongestShortLiteral = 60;

enum ElementKind { kLiteral, kCopy1, kCopy2, kCopy4 };

/// What an element's first byte says. Whole words, a table for each, since those fold into the instructions
/// that use them.
struct Tags {
  using Table = std::array<std::size_t, 256>;
  Table length;
  Table encoded_size;
  Table offset_mask;
  Table offset_high_bits;
  /// The least offset with which one move does the element; none does if it is long.
  Table least_offset;

  /// Of a short element; 0 for a literal.
  [[nodiscard]] std::size_t offset(const std::uint8_t* in) const {
    return (load<std::uint16_t>(in + 1) & offset_mask[*in]) + offset_high_bits[*in];
  }
};

/// Long literals and four-byte offsets, which Tags cannot describe.
constexpr bool is_irregular(std::size_t tag) {
  return tag % 4 == kCopy4 || (tag % 4 == kLiteral && tag / 4 >= kLongestShortLiteral);
}

inline constexpr Tags kTags = [] {
  Tags tags{};
  for (std::size_t tag = 0; tag < 256; ++tag) {
    const std::size_t kind = tag % 4;
    const std::size_t length = kind == kCopy1 ? tag / 4 % 8 + 4 : tag / 4 + 1;
    tags.length[tag] = length;
    tags.encoded_size[tag] = std::array<std::size_t, 4>{length + 1, 2, 3, 5}[kind];
    tags.offset_mask[tag] = std::array<std::size_t, 4>{0, 0xFF, 0xFFFF, 0}[kind];
    tags.offset_high_bits[tag] = kind == kCopy1 ? tag / 32 * 256 : 0;
    tags.least_offset[tag] = length > kMoveWidth || is_irregular(tag) ? SIZE_MAX
                             : kind == kLiteral                       ? 0
                                                                      : length;
  }
  return tags;
}();

struct Element {
  bool is_literal;
  std::size_t length;
  std::size_t offset;
  std::size_t encoded_size;
};

/// Any element; nothing if the input ends inside it.
[[gnu::always_inline]] inline std::optional<Element> parse_element(const std::uint8_t* in,
                                                                   const std::uint8_t* end) {
  const std::size_t available = end - in;
  Element element{*in % 4 == kLiteral, kTags.length[*in], 0, kTags.encoded_size[*in]};
  if (element.is_literal && is_irregular(*in)) {
    const std::size_t length_bytes = element.length - kLongestShortLiteral;
    if (available <= length_bytes) return std::nullopt;
    element.length = 1;
    for (std::size_t i = 0; i < length_bytes; ++i) element.length += std::size_t{in[1 + i]} << (8 * i);
    element.encoded_size = 1 + length_bytes + element.length;
  }
  if (element.encoded_size > available) return std::nullopt;
  if (*in % 4 == kCopy1) element.offset = kTags.offset_high_bits[*in] + in[1];
  if (*in % 4 == kCopy2) element.offset = load<std::uint16_t>(in + 1);
  if (*in % 4 == kCopy4) element.offset = load<std::uint32_t>(in + 1);
  return element;
}

struct Lane {
  const std::uint8_t* in;
  const std::uint8_t* in_end;
  std::uint8_t* out;
  std::uint8_t* out_begin;
  std::uint8_t* out_end;

  /// How many short elements can follow with no look at either end, wide moves included.
  [[nodiscard]] std::size_t unchecked_steps() const {
    const std::size_t steps = std::min(in_end - in, out_end - out) / kLongestShortElement;
    return steps > 0 ? steps - 1 : 0;
  }
};

/// Inflates any one element, with every check. False for damage.
inline bool step_checked(Lane& lane) {
  const auto element = parse_element(lane.in, lane.in_end);
  if (!element || std::cmp_greater(element->length, lane.out_end - lane.out)) return false;
  lane.in += element->encoded_size;
  if (element->is_literal) {
    std::memcpy(lane.out, lane.in - element->length, element->length);
  } else {
    if (element->offset == 0 || std::cmp_greater(element->offset, lane.out - lane.out_begin)) return false;
    const std::uint8_t* source = lane.out - element->offset;
    for (std::size_t i = 0; i < element->length; ++i) lane.out[i] = source[i];
  }
  lane.out += element->length;
  return true;
}

/// `tag % 4 == kLiteral ? literal : copy`. No predictor can foresee it, and compilers like to make it a
/// branch.
[[gnu::always_inline]] inline const std::uint8_t* choose_source(std::size_t tag, const std::uint8_t* literal,
                                                                const std::uint8_t* copy) {
#ifdef __x86_64__
  asm("testb $3, %b1; cmovz %2, %0" : "+r"(copy) : "r"(tag), "r"(literal) : "cc");
  return copy;
#else
  return tag % 4 == kLiteral ? literal : copy;
#endif
}

/// Inflates one short element, or does nothing and returns false if it needs step_checked().
[[gnu::always_inline]] inline bool step_unchecked(const std::uint8_t*& in, std::uint8_t*& out,
                                                  const Lane& lane) {
  const std::size_t tag = *in;
  const std::size_t offset = kTags.offset(in);
  const std::uintptr_t copy = reinterpret_cast<std::uintptr_t>(out) - offset;
  if (copy < reinterpret_cast<std::uintptr_t>(lane.out_begin)) [[unlikely]] {
    return false;
  }
  const std::uint8_t* source = choose_source(tag, in + 1, reinterpret_cast<const std::uint8_t*>(copy));
  if (offset >= kTags.least_offset[tag]) [[likely]] {
    move_bytes(out, source);
  } else if (offset >= kTags.length[tag] || (tag % 4 == kLiteral && !is_irregular(tag))) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kLongestShortElement; i += kMoveWidth) move_bytes(out + i, source + i);
  } else if (offset > 0) {
    repeat_pattern(out, offset, kTags.length[tag]);
  } else {
    return false;
  }
  in += kTags.encoded_size[tag];
  out += kTags.length[tag];
  return true;
}

}  // namespace jaldi::snappy_stream
