#include "operators/merge_join/key_index.h"

namespace jaldi {
namespace {

constexpr std::uint64_t kMostNumbersPerRow = 16;

std::uint64_t distance(std::int64_t from, std::int64_t to) {
  return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

bool has_repeats(const std::int64_t* numbers, std::size_t count) {
  std::int64_t repeats = 0;
  for (std::size_t i = 1; i < count; ++i) repeats += numbers[i] == numbers[i - 1];
  return repeats > 0;
}

/// Without a branch, since which side moves on cannot be predicted.
void merge_numbers(const std::int64_t* probe, RowId begin, RowId end, const std::int64_t* build,
                   RowId* firsts) {
  for (RowId at = 0; begin < end;) {
    const std::int64_t wanted = probe[begin];
    const std::int64_t found = build[at];
    firsts[begin] = wanted == found ? at : KeyIndex::kNone;
    begin += wanted <= found;
    at += wanted > found;
  }
}

}  // namespace

void KeyIndex::reset(const KeyedRows& build) {
  build_ = &build;
  run_ends_.clear();
  by_number_.clear();
  const bool is_numeric = build.order().is_numeric;
  if (!is_numeric || has_repeats(build.numbers(), build.size())) find_runs();
  if (is_numeric) tabulate();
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

void KeyIndex::tabulate() {
  const std::int64_t* numbers = build_->numbers();
  const std::uint64_t span = distance(numbers[0], numbers[build_->size() - 1]);
  if (span >= kMostNumbersPerRow * build_->size()) return;
  by_number_.assign(span + 1, kNone);
  for (RowId position = build_->size(); position-- > 0;)
    by_number_[distance(numbers[0], numbers[position])] = position;
}

void KeyIndex::find(const KeyedRows& probe, RowId begin, RowId end, RowId* firsts) const {
  if (!by_number_.empty()) {
    const std::int64_t first = build_->numbers()[0];
    const std::int64_t* wanted = probe.numbers();
    const RowId* answers = by_number_.data();
    for (; begin < end; ++begin) firsts[begin] = answers[distance(first, wanted[begin])];
  } else if (probe.order().is_numeric) {
    merge_numbers(probe.numbers(), begin, end, build_->numbers(), firsts);
  } else {
    for (RowId at = 0; begin < end;) {
      const std::weak_ordering order = probe.compare(begin, *build_, at);
      firsts[begin] = order == 0 ? at : kNone;
      ++(order > 0 ? at : begin);
    }
  }
}

}  // namespace jaldi
