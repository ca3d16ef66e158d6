#include "operators/aggregate/functions/distribution.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>

#include "operators/functions/java_random.h"

namespace jaldi {
namespace {

bool is_before(double left, double right) { return compare_keys(left, right) < 0; }

Bin joined(Bin left, Bin right) {
  const double count = left.count + right.count;
  return {left.x * (left.count / count) + right.x / count * right.count, count};
}

/// Of two ascending lists, with one bin for each place.
std::vector<Bin> merged(std::span<const Bin> left, std::span<const Bin> right) {
  std::vector<Bin> both(left.size() + right.size());
  std::ranges::merge(left, right, both.begin(), is_before, &Bin::x, &Bin::x);
  std::size_t size = 0;
  for (const Bin bin : both) {
    if (size > 0 && !is_before(both[size - 1].x, bin.x)) {
      both[size - 1].count += bin.count;
    } else {
      both[size++] = bin;
    }
  }
  both.resize(size);
  return both;
}

/// Hive's way: whenever a value makes one bin too many, the closest two are joined, and chance picks among
/// equals. It looks at every bin for each value.
std::vector<Bin> add_one_by_one(std::span<const double> values, std::size_t most_bins) {
  constexpr std::int64_t kHivesSeed = 31183;
  JavaRandom random(kHivesSeed);
  std::vector<Bin> bins;
  for (const double value : values) {
    const auto place = std::ranges::lower_bound(bins, value, is_before, &Bin::x);
    if (place != bins.end() && place->x == value) {
      ++place->count;
      continue;
    }
    bins.insert(place, {value, 1});
    if (bins.size() <= most_bins) continue;
    std::size_t closest = 0;
    double least_gap = bins[1].x - bins[0].x, ties = 1;
    for (std::size_t i = 1; i < most_bins; ++i) {
      const double gap = bins[i + 1].x - bins[i].x;
      if (gap < least_gap) {
        closest = i, least_gap = gap, ties = 1;
      } else if (gap == least_gap && random.next_double() <= 1 / ++ties) {
        closest = i;
      }
    }
    bins[closest] = joined(bins[closest], bins[closest + 1]);
    bins.erase(bins.begin() + static_cast<std::ptrdiff_t>(closest) + 1);
  }
  return bins;
}

/// Joins up to `excess` pairs of neighbours, among those with the smallest gaps.
void join_closest_pairs(std::vector<Bin>& bins, std::size_t excess) {
  // A sample tells well enough which gaps are small.
  constexpr std::size_t kSampledGaps = 128;
  const auto gap_after = [&](std::size_t i) { return bins[i + 1].x - bins[i].x; };
  const std::size_t pairs = bins.size() - 1;
  std::vector<double> gaps;
  for (std::size_t i = 0; i < pairs; i += pairs / kSampledGaps | 1) gaps.push_back(gap_after(i));
  // Taking most gaps at once would join bins that are far apart, while a joined one is still near another.
  const std::size_t wanted = std::min(excess - 1, pairs * 2 / 3);
  const auto limit = gaps.begin() + static_cast<std::ptrdiff_t>(wanted * gaps.size() / pairs);
  std::ranges::nth_element(gaps, limit, is_before);
  const double widest = *limit;
  std::size_t size = 0;
  for (std::size_t i = 0; i <= pairs; ++i) {
    const bool joins = i < pairs && excess > 0 && !is_before(widest, gap_after(i));
    bins[size++] = joins ? joined(bins[i], bins[i + 1]) : bins[i];
    i += joins, excess -= joins;
  }
  bins.resize(size);
}

}  // namespace

void Distribution::merge(StateReader& in) {
  most_bins_ = std::max(most_bins_, in.get<std::uint32_t>());
  // Values that were not worth a tally apart are not worth one together.
  const std::size_t allowance = in.get<std::uint32_t>() - kFirstTally;
  if (most_bins_ == 0) next_tally_ = std::min<std::size_t>(next_tally_ + allowance, UINT32_MAX);
  in.append_array(values_);
  std::vector<Bin> bins;
  in.append_array(bins);
  if (!bins.empty()) bins_ = merged(bins_, bins);
  if (most_bins_ > 0 && bins_.size() > std::max<std::size_t>(kFirstTally, 2 * most_bins_)) join_bins();
  if (values_.size() >= next_tally_) tally();
}

void Distribution::write(StateWriter& out) const {
  out.bytes.reserve(heap_bytes() + sizeof(*this));
  out.put(most_bins_);
  out.put(values_.size() < kFirstTally ? kFirstTally : next_tally_);
  out.put_array(values_);
  out.put_array(bins_);
}

double Distribution::count() const {
  auto count = static_cast<double>(values_.size());
  for (const Bin& bin : bins_) count += bin.count;
  return count;
}

void Distribution::sort_values() {
  const auto numbers = std::partition(values_.begin(), values_.end(), [](double x) { return x == x; });
  hwy::VQSort(values_.data(), numbers - values_.begin(), hwy::SortAscending());
}

double Distribution::value_at_rank(double rank) const {
  auto next = values_.begin();
  for (const Bin& bin : bins_) {
    const auto end = std::lower_bound(next, values_.end(), bin.x, is_before);
    const auto before = static_cast<double>(end - next);
    if (rank < before) break;
    if (rank < before + bin.count) return bin.x;
    rank -= before + bin.count;
    next = end;
  }
  return values_.at(next - values_.begin() + static_cast<std::size_t>(rank));
}

std::vector<Bin> Distribution::histogram() && {
  constexpr std::size_t kMostSteps = 1 << 20;
  if (bins_.empty() && values_.size() > most_bins_ && most_bins_ > 0 &&
      (values_.size() - most_bins_) * most_bins_ <= kMostSteps) {
    return add_one_by_one(values_, most_bins_);
  }
  sort_values();
  move_values_to_bins();
  if (most_bins_ > 0) join_bins();
  return std::move(bins_);
}

void Distribution::tally() {
  // A bin takes the room of two values.
  constexpr std::size_t kLeastRepeats = 4, kGrowth = 4;
  if (most_bins_ > 0 && values_.size() < kGrowth * most_bins_) {
    next_tally_ = std::min<std::size_t>(kGrowth * most_bins_, UINT32_MAX);
    return;
  }
  sort_values();
  std::size_t places = 1;
  for (std::size_t i = 1; i < values_.size(); ++i) places += values_[i] != values_[i - 1];
  if (most_bins_ > 0 || places * kLeastRepeats <= values_.size()) move_values_to_bins();
  if (most_bins_ > 0) join_bins();
  const std::size_t kept = values_.size() + bins_.size();
  next_tally_ = std::clamp<std::size_t>(kGrowth * kept, kFirstTally, UINT32_MAX);
}

void Distribution::move_values_to_bins() {
  std::vector<Bin> fresh;
  for (const double value : values_) {
    if (fresh.empty() || fresh.back().x != value) fresh.push_back({value, 0});
    ++fresh.back().count;
  }
  bins_ = merged(bins_, fresh);
  values_.clear();
}

void Distribution::join_bins() {
  while (bins_.size() > most_bins_) join_closest_pairs(bins_, bins_.size() - most_bins_);
  bins_.shrink_to_fit();
}

}  // namespace jaldi
