#include "operators/formats/codecs/snappy_vectors.h"

// Each byte of 64 is taken for the start of an element, which gives the place of the next. Following that
// table through itself gives the element after 2, 4, 8 and 16 more, and so all true starts at once. Then the
// sources and targets of 32 elements at a time are worked out and checked, which leaves a load and a store
// for each.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/formats/codecs/snappy_vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::snappy_stream::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX3_DL
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kWindowBytes = 64;
/// As many elements as can begin in a window.
constexpr std::size_t kGroup = 32;
/// So few that 16 bits count what they yield.
constexpr std::size_t kMostWindows = 32;

constexpr hn::FixedTag<std::uint8_t, kWindowBytes> kBytes;
constexpr hn::FixedTag<std::uint16_t, kGroup> kWords;
constexpr hn::FixedTag<std::uint64_t, 8> kAddresses;
using Bytes = hn::Vec<decltype(kBytes)>;
using Words = hn::Vec<decltype(kWords)>;
using WordMask = hn::Mask<decltype(kWords)>;

HWY_INLINE std::uintptr_t address_of(const std::uint8_t* place) {
  return reinterpret_cast<std::uintptr_t>(place);
}
HWY_INLINE Bytes bytes_of(std::size_t value) { return hn::Set(kBytes, value); }
HWY_INLINE Words words_of(std::size_t value) { return hn::Set(kWords, value); }
HWY_INLINE Words pick(Words table, Words lanes) {
  return hn::TableLookupLanes(table, hn::IndicesFromVec(kWords, lanes));
}

/// The regular elements that begin in some windows. What lies past their count means nothing.
struct alignas(64) Elements {
  using Array = std::array<std::uint16_t, (kMostWindows + 2) * kGroup>;
  Array tags;
  /// The two bytes after the tag.
  Array operands;
  /// In the input, with one more for where the last ends.
  Array places;
  std::size_t count;
};

/// Places past the window stay as they are.
HWY_INLINE Bytes follow(Bytes next, Bytes places) {
  return hn::TwoTablesLookupLanes(kBytes, next, hn::Iota(kBytes, kWindowBytes),
                                  hn::IndicesFromVec(kBytes, places));
}

/// Stops before an irregular element.
void find_elements(const std::uint8_t* in, std::size_t windows, Elements& found) {
  constexpr std::size_t kStopped = 127;  // No regular element ends this far on.
  // Both bytes of word i come to hold the place of element i.
  const Bytes ranks = hn::ShiftRight<1>(hn::Iota(kBytes, 0));
  Bytes first = hn::Zero(kBytes);
  Words window_place = hn::Zero(kWords);
  std::size_t count = 0;
  for (const std::uint8_t* end = in + windows * kWindowBytes; in < end; in += kWindowBytes) {
    const Bytes tags = hn::LoadU(kBytes, in);
    const Bytes kinds = hn::And(tags, bytes_of(3));
    const Bytes bytes_after_tag = hn::IfThenElse(hn::Eq(kinds, bytes_of(kLiteral)),
                                                 hn::Add(hn::ShiftRight<2>(tags), bytes_of(1)), kinds);
    const auto irregular =
        hn::Or(hn::Eq(kinds, bytes_of(kCopy4)), hn::Gt(bytes_after_tag, bytes_of(kLongestShortLiteral)));
    Bytes next = hn::IfThenElse(irregular, bytes_of(kStopped), hn::Add(bytes_after_tag, hn::Iota(kBytes, 1)));
    Bytes starts = first;
#pragma GCC unroll 5
    for (std::size_t stride = 1; stride < kGroup; stride *= 2) {
      if (stride > 1) next = follow(next, next);
      starts = hn::IfThenElse(hn::TestBit(ranks, bytes_of(stride)), follow(next, starts), starts);
    }
    const Bytes after = follow(next, follow(next, first));

    const auto at_starts = [lanes = hn::IndicesFromVec(kBytes, hn::And(starts, bytes_of(kWindowBytes - 1)))](
                               Bytes bytes) HWY_ATTR { return hn::TableLookupLanes(bytes, lanes); };
    const Bytes operands =
        hn::OddEven(at_starts(hn::LoadU(kBytes, in + 2)), at_starts(hn::LoadU(kBytes, in + 1)));
    const Words places = hn::And(hn::BitCast(kWords, starts), words_of(0xFF));
    hn::StoreU(hn::And(hn::BitCast(kWords, at_starts(tags)), words_of(0xFF)), kWords, &found.tags[count]);
    hn::StoreU(hn::BitCast(kWords, operands), kWords, &found.operands[count]);
    hn::StoreU(hn::Add(places, window_place), kWords, &found.places[count]);
    count += hn::CountTrue(kWords, hn::Lt(places, words_of(kWindowBytes)));
    if (hn::GetLane(after) == kStopped) return void(found.count = count - 1);
    first = hn::Sub(after, bytes_of(kWindowBytes));
    window_place = hn::Add(window_place, words_of(kWindowBytes));
  }
  found.places[found.count = count] = windows * kWindowBytes + hn::GetLane(first);
}

HWY_INLINE Words running_sums(Words words) {
  auto fours = hn::BitCast(kAddresses, words);
  fours = hn::Add(fours, hn::ShiftLeft<16>(fours));
  words = hn::BitCast(kWords, hn::Add(fours, hn::ShiftLeft<32>(fours)));
  const Words lanes = hn::Iota(kWords, 0);
#pragma GCC unroll 3
  for (std::size_t half = 4; half < kGroup; half *= 2) {
    const Words end_of_first_half = hn::Or(hn::AndNot(words_of(half), lanes), words_of(half - 1));
    words = hn::MaskedAddOr(words, hn::TestBit(lanes, words_of(half)), words, pick(words, end_of_first_half));
  }
  return words;
}

/// In a series of close numbers, each copy repeats the copy before it, with a literal between, and would have
/// to wait for its store. The offsets that this gives lead to where the first of such a chain got its bytes.
HWY_INLINE Words shorten_chains(Words targets, Words lengths, Words offsets, WordMask plain_copies) {
  const Words lanes = hn::Iota(kWords, 0);
  const Words earlier = hn::SaturatedSub(lanes, words_of(2));
  const Words sources = hn::Sub(targets, offsets);
  const Words repeatable = hn::IfThenElseZero(hn::And(plain_copies, hn::Lt(offsets, words_of(256))), lengths);
  const WordMask repeats =
      hn::And(hn::Eq(sources, pick(targets, earlier)), hn::Le(lengths, pick(repeatable, earlier)));
  Words origins = hn::IfThenElse(hn::And(plain_copies, repeats), earlier, lanes);
#pragma GCC unroll 4
  for (std::size_t links = 1; links < kGroup / 2; links *= 2) origins = pick(origins, origins);
  return hn::Sub(targets, pick(sources, origins));
}

/// What a group of elements comes to.
struct alignas(64) Moves {
  /// From each source to its target. It wraps.
  std::array<std::uint64_t, kGroup> distances;
  /// From the lane's `out`, with one more for where the last ends.
  std::array<std::uint16_t, 2 * kGroup> targets;
  /// A bit for each element: copies that run into their own target or come from outside the output, and
  /// elements of more than 16 and 32 bytes.
  std::uint32_t awkward;
  std::uint32_t over_16;
  std::uint32_t over_32;
};

/// Each word of `yielded` is what the elements before `first` yield. Returns the same for the next group.
HWY_INLINE Words plan_moves(const Lane& lane, const Elements& found, std::size_t first, Words yielded,
                            Moves& moves) {
  const Words tags = hn::Load(kWords, &found.tags[first]);
  const Words operands = hn::Load(kWords, &found.operands[first]);
  const Words kinds = hn::And(tags, words_of(3));
  const WordMask literals = hn::Eq(kinds, words_of(kLiteral)), near = hn::Eq(kinds, words_of(kCopy1));
  const Words length_bits = hn::ShiftRight<2>(tags);
  const Words lengths = hn::IfThenElse(near, hn::Add(hn::And(length_bits, words_of(7)), words_of(4)),
                                       hn::Add(length_bits, words_of(1)));
  Words offsets =
      hn::IfThenElse(near, hn::BitwiseIfThenElse(words_of(0xFF), operands, hn::ShiftLeft<3>(tags)), operands);
  const Words ends = hn::Add(running_sums(lengths), yielded);
  const Words targets = hn::Sub(ends, lengths);
  yielded = pick(ends, words_of(kGroup - 1));
  hn::Store(targets, kWords, moves.targets.data());
  moves.targets[kGroup] = hn::GetLane(yielded);

  const Words reach =
      hn::SaturatedAdd(targets, words_of(std::min<std::size_t>(lane.out - lane.out_begin, 0xFFFF)));
  const WordMask awkward = hn::AndNot(literals, hn::Or(hn::Lt(offsets, lengths), hn::Gt(offsets, reach)));
  moves.awkward = hn::BitsFromMask(kWords, awkward);
  moves.over_16 = hn::BitsFromMask(kWords, hn::Gt(lengths, words_of(16)));
  moves.over_32 = hn::BitsFromMask(kWords, hn::Gt(lengths, words_of(32)));
  if (hn::CountTrue(kWords, hn::AndNot(literals, hn::Le(offsets, words_of(16)))) > kGroup / 4)
    offsets = shorten_chains(targets, lengths, offsets, hn::ExclusiveNeither(literals, awkward));

  // A literal's distance is that between the lane's two sides, and a little more or less.
  constexpr std::size_t kBias = 2 * kMostWindows * kWindowBytes;
  const Words drifts = hn::Sub(hn::Add(targets, words_of(kBias)), hn::Load(kWords, &found.places[first]));
  const auto between_sides = hn::Set(kAddresses, address_of(lane.out) - address_of(lane.in + 1) - kBias);
  alignas(64) std::uint16_t short_distances[kGroup];
  std::uint8_t literal_bits[16];
  hn::Store(hn::IfThenElse(literals, drifts, offsets), kWords, short_distances);
  hn::StoreMaskBits(kWords, literals, literal_bits);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kGroup; i += 8) {
    const auto some = hn::PromoteTo(
        kAddresses, hn::Load(hn::Rebind<std::uint16_t, decltype(kAddresses)>(), short_distances + i));
    hn::Store(hn::MaskedAddOr(some, hn::LoadMaskBits(kAddresses, literal_bits + i / 8), some, between_sides),
              kAddresses, &moves.distances[i]);
  }
  return yielded;
}

template <std::size_t kWidth>
HWY_INLINE void move_one(const Moves& moves, std::size_t i, std::uint8_t* out) {
  constexpr hn::FixedTag<std::uint8_t, kWidth> kMoved;
  std::uint8_t* target = out + moves.targets[i];
  hn::StoreU(
      hn::LoadU(kMoved, reinterpret_cast<const std::uint8_t*>(address_of(target) - moves.distances[i])),
      kMoved, target);
}

/// Inlined, the three widths would share their loads, and so run out of registers.
template <std::size_t kWidth>
HWY_NOINLINE void move_all(const Moves& moves, std::uint8_t* out) {
#pragma GCC unroll 32
  for (std::size_t i = 0; i < kGroup; ++i) move_one<kWidth>(moves, i, out);
}

enum class Outcome { kAllDone, kNearEnd, kDamaged };

Outcome inflate_elements(const Elements& found, Lane& moved_lane) {
  const Lane lane = moved_lane;
  // The next group is planned before this one is moved, so that the two kinds of work overlap.
  std::array<Moves, 2> planned;
  Words yielded = plan_moves(lane, found, 0, hn::Zero(kWords), planned[0]);
  for (std::size_t first = 0; first < found.count; first += kGroup) {
    yielded = plan_moves(lane, found, first + kGroup, yielded, planned[(first / kGroup + 1) % 2]);
    const Moves& moves = planned[first / kGroup % 2];
    const std::size_t count = std::min(kGroup, found.count - first);
    if (std::cmp_greater(moves.targets[count] + 2 * kLongestShortElement, lane.out_end - lane.out))
      return Outcome::kNearEnd;
    if (count < kGroup || moves.awkward != 0) {
      for (std::size_t i = 0; i < count; ++i) {
        if (((moves.awkward | moves.over_32) >> i & 1) == 0) {
          move_one<32>(moves, i, lane.out);
          continue;
        }
        const std::uint8_t* in = lane.in + found.places[first + i];
        std::uint8_t* out = lane.out + moves.targets[i];
        if (!step_unchecked(in, out, lane)) return Outcome::kDamaged;
      }
    } else if (moves.over_16 == 0) {
      move_all<16>(moves, lane.out);
    } else if (moves.over_32 == 0) {
      move_all<32>(moves, lane.out);
    } else {
      move_all<64>(moves, lane.out);
    }
    moved_lane.in = lane.in + found.places[first + count];
    moved_lane.out = lane.out + moves.targets[count];
  }
  return Outcome::kAllDone;
}

/// Where long literals come every few elements, finding those between them costs more than it saves.
bool inflate_irregular_stretch(Lane& lane) {
  for (std::size_t regular = 0; regular < kGroup / 2 && lane.unchecked_steps() > 0; ++regular) {
    if (step_unchecked(lane.in, lane.out, lane)) continue;
    if (!step_checked(lane)) return false;
    regular = 0;
  }
  return true;
}

bool inflate_most(Lane& lane) {
  Elements found;
  // An element may begin at the end of the last window, and be moved at full width from there.
  constexpr std::size_t kMargin = 2 * kLongestShortElement;
  while (lane.unchecked_steps() >= kMargin / kLongestShortElement) {
    if (is_irregular(*lane.in)) {
      if (!inflate_irregular_stretch(lane)) return false;
      continue;
    }
    find_elements(lane.in, std::min((lane.in_end - lane.in - kMargin) / kWindowBytes, kMostWindows), found);
    if (const Outcome outcome = inflate_elements(found, lane); outcome != Outcome::kAllDone)
      return outcome == Outcome::kNearEnd;
  }
  return true;
}

}  // namespace

VectorInflater vector_inflater() { return inflate_most; }
#else
VectorInflater vector_inflater() { return nullptr; }
#endif

}  // namespace jaldi::snappy_stream::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi::snappy_stream {

HWY_EXPORT(vector_inflater);

VectorInflater vector_inflater() { return HWY_DYNAMIC_DISPATCH(vector_inflater)(); }

}  // namespace jaldi::snappy_stream
#endif
