#include "operators/formats/codecs/deflate.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "operators/formats/codecs/deflate_lane.h"

// Where a symbol begins is known only from the one before, and whether it is a literal or a match cannot be
// foreseen, so one stream leaves most of a core idle. Here several streams take turns, in steps without
// branches: some literals if they come next, and then a match if one does. Highway serves only to compile
// this for the CPUs that shift without touching flags.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/formats/codecs/deflate.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {
namespace {

/// At least 57.
HWY_INLINE std::uint64_t bits_at(std::uintptr_t bit) {
  std::uint64_t word = 0;
  std::memcpy(&word, reinterpret_cast<const void*>(bit / 8), sizeof word);
  return word >> bit % 8;
}

/// A lane's state while it takes quick steps.
struct Cursor {
  std::uintptr_t bit;
  std::uint8_t* out;
  std::uint64_t bits = 0;
  /// The entries of up to three literals, whose bits and count add up in the lowest byte.
  std::uint64_t sum = 0;

  HWY_INLINE void count_literals() {
    bit += sum % 64;
    out += sum % 256 / DeflateLane::kLiteral;
  }
};

/// Changes nothing that counts unless a literal comes next.
HWY_INLINE void take_literal(const DeflateLane& lane, Cursor& at, int place) {
  const std::uint64_t literal = lane.literals[at.bits % lane.literals.size()];
  at.out[place] = literal >> 8;
  at.bits >>= literal % 64;
  at.sum = place == 0 ? literal : at.sum + literal;
}

/// False if the next symbol needs step_checked().
HWY_INLINE bool take_match(DeflateLane& lane, Cursor& at) {
  const std::int64_t match = lane.matches[at.bits % lane.matches.size()];
  const std::int64_t is_match = match >> 63;
  const std::uint64_t bits = at.bits >> (match & 63);
  const std::uint64_t entry = lane.distances[bits % lane.distances.size()] & is_match;
  const std::int64_t distance = (entry >> 16) + ((bits & ((1ULL << (entry & 63)) - 1)) >> (entry >> 8) % 64);
  const std::int64_t length = match >> 8 & 0x7F;
  const std::uint8_t* begin = lane.out_begin;
  const std::int64_t source = at.out - begin - distance;
  if (HWY_UNLIKELY(distance < length || source < 0)) return false;
  at.bit += (match + entry) & 63;
  // Without a match it copies from a place that was not just written, which would make the load wait.
  std::memmove(at.out, begin + (source & is_match), DeflateLane::kLongestQuickMatch);
  at.out += length;
  return true;
}

/// Advances the first lanes in turns, and returns one that needs step_checked(). One load has the bits for
/// five literals, or for two and a match.
template <int kLiterals, std::size_t... kLane>
HWY_NOINLINE DeflateLane& run_quickly(DeflateLane* lanes, std::index_sequence<kLane...>) {
  while (true) {
    DeflateLane& shortest =
        *std::ranges::min_element(lanes, lanes + sizeof...(kLane), {}, &DeflateLane::quick_steps);
    std::size_t steps = shortest.quick_steps();
    if (steps == 0) return shortest;
    Cursor at[] = {{lanes[kLane].bit, lanes[kLane].out}...};
    std::size_t stopped = 0;
    for (; steps > 0; --steps) {
#pragma GCC unroll 10
      for (int i = 0; i < kLiterals; ++i) {
        if (i % 5 == 0) ((at[kLane].bits = bits_at(at[kLane].bit)), ...);
        (take_literal(lanes[kLane], at[kLane], i % 5 % 3), ...);
        if (i % 5 == 2 || i % 5 == 4 || i + 1 == kLiterals) (at[kLane].count_literals(), ...);
      }
      if (kLiterals > 2) ((at[kLane].bits = bits_at(at[kLane].bit)), ...);
      if (HWY_UNLIKELY(!((take_match(lanes[kLane], at[kLane]) || (stopped = kLane, false)) && ...))) break;
    }
    ((lanes[kLane].bit = at[kLane].bit, lanes[kLane].out = at[kLane].out), ...);
    if (steps > 0) return lanes[stopped];
  }
}

template <std::size_t kCount = DeflateLane::kAtOnce>
DeflateLane& run_quickly(DeflateLane* lanes, std::size_t count) {
  if constexpr (kCount > 1) {
    if (count < kCount) return run_quickly<kCount - 1>(lanes, count);
  }
  constexpr auto kAll = std::make_index_sequence<kCount>();
  const float matches = lanes[0].share_of_matches;
  return matches < 0.08F   ? run_quickly<10>(lanes, kAll)
         : matches < 0.25F ? run_quickly<5>(lanes, kAll)
                           : run_quickly<2>(lanes, kAll);
}

}  // namespace

/// Returns the first lane that is no longer inflating.
DeflateLane* run_deflate_lanes(DeflateLane* lanes, std::size_t count) {
  while (true) {
    DeflateLane& lane = run_quickly(lanes, count);
    lane.step_checked();
    if (lane.state != DeflateLane::State::kInflating) return &lane;
  }
}

}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(run_deflate_lanes);

namespace {

class DeflateInLanes final : public Decompressor {
 public:
  explicit DeflateInLanes(std::unique_ptr<Decompressor> fallback) : fallback_(std::move(fallback)) {}

  [[nodiscard]] std::size_t blocks_at_once() const override { return DeflateLane::kAtOnce; }

  bool inflate_within(std::span<CompressedBlock> blocks) override {
    if (blocks.size() < kFewestLanes) return fallback_->inflate_within(blocks);
    lanes_.resize(DeflateLane::kAtOnce);
    std::size_t count = 0;
    for (auto next = blocks.begin(); next != blocks.end() || count > 0;) {
      const bool opens = next != blocks.end() && count < lanes_.size();
      DeflateLane& lane =
          opens ? lanes_[count++] : *HWY_DYNAMIC_DISPATCH(run_deflate_lanes)(lanes_.data(), count);
      if (opens) lane.open(*next++);
      if (lane.state == DeflateLane::State::kInflating) continue;
      if (!finish(lane)) return false;
      if (&lane != &lanes_[--count]) lane = lanes_[count];
    }
    return true;
  }

 private:
  static constexpr std::size_t kFewestLanes = 3;

  bool finish(const DeflateLane& lane) {
    if (lane.state == DeflateLane::State::kGivenUp) return fallback_->inflate_within({lane.block, 1});
    lane.block->output = {lane.out_begin, lane.out};
    return true;
  }

  std::unique_ptr<Decompressor> fallback_;
  std::vector<DeflateLane> lanes_;
};

}  // namespace

std::unique_ptr<Decompressor> make_deflate_decompressor(std::unique_ptr<Decompressor> fallback) {
  return std::make_unique<DeflateInLanes>(std::move(fallback));
}

}  // namespace jaldi
#endif
