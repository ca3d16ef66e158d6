#include "operators/formats/codecs/snappy.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

// A Snappy stream is a chain of short elements, and where one begins is known only from the one before, so a
// single stream leaves most of a core idle. Here several streams, the lanes, take turns element by element.
//
// One block can fill several lanes. Compressors start afresh every 64 KiB of their input, and no copy reaches
// back across such a seam. The format does not promise this, nor say where the seams are, so they are
// guessed. A wrong guess is always noticed, because each lane must end exactly where the next began and may
// copy only its own output. The block is then inflated again as one lane.

namespace jaldi {
namespace {

constexpr std::size_t kLanes = 4;
constexpr std::size_t kMoveWidth = 16;
constexpr std::size_t kFragmentSize = 64 * 1024;
/// The most that an element yields, long literals aside. It takes no more input than that either.
constexpr std::size_t kLongestShortElement = 64;
constexpr std::size_t kLongestShortLiteral = 60;

enum ElementKind { kLiteral, kCopy1, kCopy2, kCopy4 };

template <typename T>
T load(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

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

constexpr Tags kTags = [] {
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
bool step_checked(Lane& lane) {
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

/// The two may overlap.
void move_bytes(std::uint8_t* target, const std::uint8_t* source) {
  const auto bytes = load<std::array<std::uint8_t, kMoveWidth>>(source);
  std::memcpy(target, &bytes, kMoveWidth);
}

/// A copy whose source runs into its target, and so repeats. Writes up to one move too many.
[[gnu::always_inline]] inline void repeat_pattern(std::uint8_t* out, std::size_t offset, std::size_t length) {
  const std::uint8_t* source = out - offset;
  for (const std::uint8_t* end = out + length; out < end;) {
    const std::size_t ready = std::min<std::size_t>(out - source, kMoveWidth);
    move_bytes(out, source);
    out += ready;
    if (ready == kMoveWidth) source += kMoveWidth;
  }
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

/// Advances the first lanes in turns, until one of them is near an end or at an element that needs care.
/// Returns that lane.
template <std::size_t... kLane>
Lane& run_unchecked(Lane* lanes, std::index_sequence<kLane...>) {
  while (true) {
    Lane& shortest = *std::ranges::min_element(lanes, lanes + sizeof...(kLane), {}, &Lane::unchecked_steps);
    std::size_t steps = shortest.unchecked_steps();
    if (steps == 0) return shortest;
    const std::uint8_t* in[] = {lanes[kLane].in...};
    std::uint8_t* out[] = {lanes[kLane].out...};
    std::size_t stopped = 0;
    while (((step_unchecked(in[kLane], out[kLane], lanes[kLane]) || (stopped = kLane, false)) && ...)) {
      if (--steps == 0) break;
    }
    ((lanes[kLane].in = in[kLane], lanes[kLane].out = out[kLane]), ...);
    if (steps > 0) return lanes[stopped];
  }
}

template <std::size_t kCount = kLanes>
Lane& run_unchecked(Lane* lanes, std::size_t count) {
  if constexpr (kCount > 1) {
    if (count < kCount) return run_unchecked<kCount - 1>(lanes, count);
  }
  return run_unchecked(lanes, std::make_index_sequence<kCount>());
}

/// Runs all lanes to their ends, and empties the list. False for damage.
bool run_lanes(std::vector<Lane>& lanes) {
  while (!lanes.empty()) {
    Lane& lane = run_unchecked(lanes.data(), lanes.size());
    do {
      if (lane.in != lane.in_end && !step_checked(lane)) return false;
    } while (lane.in != lane.in_end && lane.unchecked_steps() == 0);
    if (lane.in != lane.in_end) continue;
    if (lane.out != lane.out_end) return false;
    lane = lanes.back();
    lanes.pop_back();
  }
  return true;
}

/// The first place from `in` up to `last` that looks like a seam: a literal after which, for a good while, no
/// copy reaches back past it. `in` need not begin an element, since a misread chain soon joins the true one.
const std::uint8_t* find_seam(const std::uint8_t* in, const std::uint8_t* last, const std::uint8_t* end) {
  constexpr std::size_t kConvincingCopies = 48;
  const std::uint8_t* seam = nullptr;
  std::size_t yielded = 0;
  std::size_t copies = 0;
  while (end - in > 4 && (in <= last || seam != nullptr)) {
    std::size_t length = kTags.length[*in];
    std::size_t encoded_size = kTags.encoded_size[*in];
    const bool is_literal = *in % 4 == kLiteral;
    if (is_irregular(*in)) [[unlikely]] {
      // Most likely misread, unless it is a literal of modest length.
      const bool is_modest = is_literal && length == kLongestShortLiteral + 1;
      length = is_modest ? in[1] + 1 : 0;
      encoded_size = is_modest ? length + 2 : 1;
      if (!is_modest) seam = nullptr;
    }
    // Of two literals in a row, the first ends a fragment.
    const bool begins = is_literal & (copies == 0) & (length > 0);
    const bool reaches_past = kTags.offset(in) > yielded;
    seam = begins ? in : seam;
    seam = reaches_past ? nullptr : seam;
    yielded = seam != nullptr ? (begins ? 0 : yielded) + length : 0;
    copies = seam != nullptr ? copies + !is_literal : 0;
    if (copies == kConvincingCopies) return seam;
    in += std::min<std::size_t>(encoded_size, end - in);
  }
  return nullptr;
}

/// Cuts `whole` into up to `wanted` lanes, at seams that are where an even rate of compression would put
/// them.
void cut_at_seams(const Lane& whole, std::size_t wanted, std::vector<Lane>& lanes) {
  const std::size_t in_size = whole.in_end - whole.in;
  const std::size_t out_size = whole.out_end - whole.out;
  const std::size_t fragments = (out_size + kFragmentSize * 3 / 4) / kFragmentSize;  // Not a tiny last one.
  const bool is_mostly_literals = in_size > out_size - out_size / 16;
  const std::size_t count = is_mostly_literals ? 1 : std::min(wanted, fragments);
  Lane rest = whole;
  std::size_t fragment = 0;
  for (std::size_t cut = 1; cut < count; ++cut) {
    const std::size_t fragment_input = in_size * kFragmentSize / out_size;
    fragment = std::max(fragment + 1, (out_size * cut / count + kFragmentSize / 2) / kFragmentSize);
    const std::uint8_t* expected = whole.in + fragment * fragment_input;
    const std::uint8_t* seam = nullptr;
    for (const std::size_t margin : {fragment_input / 64, fragment_input / 6}) {
      if (seam == nullptr) seam = find_seam(expected - margin, expected + margin, whole.in_end);
    }
    if (seam == nullptr || seam <= rest.in) continue;
    std::uint8_t* out = whole.out + fragment * kFragmentSize;
    lanes.push_back({rest.in, seam, rest.out, rest.out, out});
    rest = {seam, whole.in_end, out, out, whole.out_end};
  }
  lanes.push_back(rest);
}

/// The lane of a whole block; nothing unless the block begins with a size that fits its output, which is then
/// cut to that.
std::optional<Lane> open_block(CompressedBlock& block) {
  std::uint64_t size = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(block.input.size(), 5); ++i) {
    size |= std::uint64_t{block.input[i] & 0x7FU} << (7 * i);
    if (block.input[i] >= 0x80) continue;
    if (size > block.output.size()) break;
    block.output = block.output.first(size);
    const std::uint8_t* in = block.input.data();
    std::uint8_t* out = block.output.data();
    return Lane{in + i + 1, in + block.input.size(), out, out, out + size};
  }
  return std::nullopt;
}

class Snappy final : public Decompressor {
 public:
  [[nodiscard]] std::size_t blocks_at_once() const override { return kLanes; }

  bool inflate_within(std::span<CompressedBlock> blocks) override {
    if (blocks.empty()) return true;
    const std::size_t lanes_per_block = (kLanes + blocks.size() - 1) / blocks.size();
    if (lanes_per_block > 1 && wrong_guesses_ < kMostWrongGuesses) {
      if (inflate_in_lanes(blocks, lanes_per_block)) return true;
      ++wrong_guesses_;
    }
    return inflate_in_lanes(blocks, 1);
  }

 private:
  static constexpr int kMostWrongGuesses = 2;

  bool inflate_in_lanes(std::span<CompressedBlock> blocks, std::size_t lanes_per_block) {
    lanes_.clear();
    for (CompressedBlock& block : blocks) {
      const auto whole = open_block(block);
      if (!whole) return false;
      cut_at_seams(*whole, lanes_per_block, lanes_);
    }
    return run_lanes(lanes_);
  }

  std::vector<Lane> lanes_;
  int wrong_guesses_ = 0;
};

}  // namespace

std::unique_ptr<Decompressor> make_snappy_decompressor() { return std::make_unique<Snappy>(); }

}  // namespace jaldi
