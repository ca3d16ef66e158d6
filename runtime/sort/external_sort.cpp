#include "runtime/sort/external_sort.h"

#include <utility>

namespace jaldi {

bool ExternalSort::PassWorker::step() {
  if (!merger_) {
    group_ = sort_.next_group_++;
    if (group_ >= sort_.groups_.size()) return false;
    merger_.emplace(sort_.order_, std::move(sort_.groups_[group_]), sort_.runs_, sort_.limit_,
                    sort_.resources_);
  }
  if (const Batch rows = merger_->next(); rows.rows > 0) {
    sort_.runs_.spill(rows, sort_.runs_.on_disk()[group_]);
  } else {
    merger_.reset();
  }
  return true;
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
  if (!merger_) merger_.emplace(order_, runs_.take_all(), runs_, limit_, resources_);
  if (next_row_ == block_.rows) {
    block_ = merger_->next();
    next_row_ = 0;
  }
  const std::size_t rows = std::min(resources_.batch_rows(), block_.rows - next_row_);
  return slice(block_, std::exchange(next_row_, next_row_ + rows), rows);
}

}  // namespace jaldi
