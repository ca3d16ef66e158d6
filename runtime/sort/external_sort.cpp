#include "runtime/sort/external_sort.h"

#include <utility>

namespace jaldi {
namespace {

constexpr std::size_t kLargestBlockBytes = std::size_t{1} << 20;
constexpr std::size_t kBatchesPerBlock = 16;
/// A block is copied while it is merged, and a page of each run waits for the next.
constexpr std::size_t kCopiesOfBlock = 3;

}  // namespace

bool ExternalSort::PassWorker::step() {
  if (!reader_) {
    group_ = sort_.next_group_++;
    if (group_ >= sort_.groups_.size()) return false;
    memory_.resize(sort_.merging_bytes(sort_.groups_[group_].size()));
    plan_.emplace(sort_.order_, std::move(sort_.groups_[group_]), sort_.runs_, sort_.block_bytes());
    reader_.emplace(*plan_, MergeReader::Blocks{0, plan_->blocks()}, sort_.limit_, 0, *sort_.resources_.pool);
  }
  if (const Batch rows = reader_->next_block(); rows.rows > 0) {
    sort_.runs_.spill(rows, sort_.runs_.on_disk()[group_]);
  } else {
    reader_.reset();
  }
  return true;
}

std::size_t ExternalSort::block_bytes() const {
  return std::min({kLargestBlockBytes, resources_.memory->limit() / 64 / resources_.pool->size(),
                   kBatchesPerBlock * resources_.batch_rows() * sizeof(StringRef)});
}

std::size_t ExternalSort::merging_bytes(std::size_t runs) const {
  return kCopiesOfBlock * std::max(block_bytes(), runs * runs_.page_bytes());
}

std::size_t ExternalSort::start_pass() {
  const std::size_t fan_in = runs_.fan_in();
  if (runs_.on_disk().size() <= fan_in) return 0;
  std::vector<SortedRun> runs = std::exchange(runs_.on_disk(), {});
  // Groups are as small as will do, so that more of them can be merged at once.
  const std::size_t group_size = std::min(fan_in, 2 * (runs.size() / fan_in + 1));
  groups_.clear();
  next_group_ = 0;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (run % group_size == 0) groups_.emplace_back();
    groups_.back().push_back(std::move(runs[run]));
  }
  runs_.on_disk().resize(groups_.size());
  return fan_in / group_size;
}

Batch ExternalSort::read() {
  if (!reader_) {
    cut_into_ranges(1, 1);
    reader_ = read_range(0);
  }
  return reader_->next_rows(resources_.batch_rows());
}

ExternalSort::Ranges ExternalSort::cut_into_ranges(std::size_t most, std::size_t least_bytes) {
  std::vector<SortedRun> runs = runs_.take_all();
  const std::size_t each = merging_bytes(runs.size());
  plan_.emplace(order_, std::move(runs), runs_, block_bytes());
  ranges_ = std::max<std::size_t>(std::min({most, plan_->bytes() / least_bytes, plan_->blocks()}), 1);

  const std::size_t threads = resources_.pool->size();
  const std::size_t blocks_in_hand =
      std::clamp<std::size_t>(resources_.memory->limit() / 5 * 2 / each, 1, 2 * threads);
  const std::size_t readers = std::min({ranges_, threads, blocks_in_hand});
  blocks_ahead_ = readers < threads ? blocks_in_hand / readers - 1 : 0;
  memory_.resize(std::min(readers * (blocks_ahead_ + 1), plan_->blocks()) * each);
  return {ranges_, readers};
}

std::unique_ptr<MergeReader> ExternalSort::read_range(std::size_t range) const {
  const MergeReader::Blocks blocks{plan_->blocks() * range / ranges_,
                                   plan_->blocks() * (range + 1) / ranges_};
  return std::make_unique<MergeReader>(*plan_, blocks, limit_, blocks_ahead_, *resources_.pool);
}

}  // namespace jaldi
