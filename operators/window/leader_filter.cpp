#include "operators/window/leader_filter.h"

#include "operators/aggregate/kernels.h"

namespace jaldi {

LeaderFilter::LeaderFilter(std::span<const SortKey> keys, std::size_t partition_keys, MemoryBudget& memory)
    : partitioning_({keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(partition_keys)}),
      order_({keys.begin() + static_cast<std::ptrdiff_t>(partition_keys), keys.end()}),
      reservation_(memory) {
  std::vector<Type> types;
  for (const SortKey& key : partitioning_.keys()) types.push_back(key.type);
  partitions_.emplace(types);
}

Batch LeaderFilter::apply(const Batch& input) {
  if (!partitions_) return input;
  const GroupId* partition = partitions_->find_or_add(partitioning_.keys_of(input).columns, input.rows);
  leaders_.resize(partitions_->size(), ~SortPrefix{0});
  prefetch_entries(leaders_.data(), leaders_.size(), {partition, input.rows});
  std::vector<SortPrefix> prefixes(input.rows);
  order_.write_prefixes(input, prefixes.data());
  std::vector<RowId> kept(input.rows);
  std::size_t count = 0;
  for (RowId row = 0; row < input.rows; ++row) {
    SortPrefix& leader = leaders_[partition[row]];
    kept[count] = row;
    count += prefixes[row] <= leader;
    leader = std::min(leader, prefixes[row]);
  }
  seen_rows_ += input.rows;
  if (!is_worth_going_on()) {
    partitions_.reset();
    leaders_ = std::vector<SortPrefix>();
    reservation_.resize(0);
  }
  return count == input.rows ? input : take(input, std::span(kept).first(count));
}

bool LeaderFilter::is_worth_going_on() {
  // With keys at random, n rows of k partitions hold about n * n / 2k repeats, which tells k early.
  constexpr double kTrialRows = 1 << 17, kMostPartitions = 1 << 21;
  const auto rows = static_cast<double>(seen_rows_), found = static_cast<double>(leaders_.size());
  const bool has_too_many = found > kMostPartitions || (rows > kTrialRows && rows < 2 * kTrialRows &&
                                                        rows * rows > 2 * kMostPartitions * (rows - found));
  return !has_too_many && reservation_.try_resize(partitions_->allocated_bytes() + bytes_of(leaders_));
}

}  // namespace jaldi
