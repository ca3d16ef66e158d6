#include "operators/merge_join/key_index.h"

#include <algorithm>
#include <array>

namespace jaldi {
namespace {

/// Each step of a merge waits for the one before, so several stretches are merged at once.
constexpr RowId kLanes = 4;

bool has_repeats(const std::int64_t* numbers, std::size_t count) {
  std::int64_t repeats = 0;
  for (std::size_t i = 1; i < count; ++i) repeats += numbers[i] == numbers[i - 1];
  return repeats > 0;
}

class NumberMerger {
 public:
  NumberMerger(const std::int64_t* probe, std::span<const std::int64_t> build, RowId* firsts)
      : probe_(probe), build_(build), firsts_(firsts) {}

  void merge(RowId begin, RowId end) const {
    const RowId share = (end - begin) / kLanes;
    if (share < kLanes) {
      for (Lane lane = start_at(begin); lane.next < end;) step(lane);
      return;
    }
    std::array<Lane, kLanes> lanes;
    std::array<std::size_t, kLanes> ends;
    for (RowId i = 0; i < kLanes; ++i) {
      lanes[i] = start_at(begin + i * share);
      ends[i] = i + 1 < kLanes ? lanes[i].next + share : end;
    }
    for (std::size_t steps = share; steps > 0;) {
      for (; steps > 0; --steps) {
#pragma GCC unroll 4
        for (Lane& lane : lanes) step(lane);
      }
      steps = share;
      for (RowId i = 0; i < kLanes; ++i) steps = std::min(steps, ends[i] - lanes[i].next);
    }
    for (RowId i = 0; i < kLanes; ++i) {
      for (Lane lane = lanes[i]; lane.next < ends[i];) step(lane);
    }
  }

 private:
  struct Lane {
    std::size_t next;
    std::size_t at;
  };

  [[nodiscard]] Lane start_at(RowId next) const {
    return {next, static_cast<std::size_t>(std::ranges::lower_bound(build_, probe_[next]) - build_.begin())};
  }

  /// Without a branch, since which side moves on cannot be predicted.
  [[gnu::always_inline]] void step(Lane& lane) const {
    const std::int64_t wanted = probe_[lane.next];
    const std::int64_t found = build_[lane.at];
    firsts_[lane.next] = static_cast<RowId>(lane.at) | -static_cast<RowId>(wanted != found);
    const std::size_t is_beyond = wanted > found;
    lane.next += 1 - is_beyond;
    lane.at += is_beyond;
  }

  const std::int64_t* probe_;
  std::span<const std::int64_t> build_;
  RowId* firsts_;
};

}  // namespace

void KeyIndex::reset(const KeyedRows& build) {
  build_ = &build;
  run_ends_.clear();
  if (!build.order().is_numeric || has_repeats(build.numbers(), build.size())) find_runs();
}

void KeyIndex::find_runs() {
  run_ends_.assign(build_->size(), build_->size());
  bool repeats = false;
  for (RowId position = build_->size() - 1; position > 0; --position) {
    const bool is_same = build_->compare(position - 1, *build_, position) == 0;
    run_ends_[position - 1] = is_same ? run_ends_[position] : position;
    repeats |= is_same;
  }
  if (!repeats) run_ends_.clear();
}

void KeyIndex::find(const KeyedRows& probe, RowId begin, RowId end, RowId* firsts) const {
  if (begin == end) return;
  if (probe.order().is_numeric)
    return NumberMerger(probe.numbers(), {build_->numbers(), build_->size()}, firsts).merge(begin, end);
  for (RowId at = 0; begin < end;) {
    const std::weak_ordering order = probe.compare(begin, *build_, at);
    firsts[begin] = order == 0 ? at : kNone;
    ++(order > 0 ? at : begin);
  }
}

}  // namespace jaldi
