#include "runtime/sort/merge_reader.h"

#include <condition_variable>
#include <map>
#include <utility>

namespace jaldi {

/// The blocks from the one that is due to the last that has been begun. Helpers that the pool has yet to
/// start keep it alive.
class MergeReader::Window : public std::enable_shared_from_this<Window> {
 public:
  Window(const MergePlan& plan, Blocks blocks, std::size_t limit, std::size_t ahead, ThreadPool& pool)
      : plan_(plan),
        limit_(limit),
        ahead_(ahead),
        pool_(pool),
        due_(blocks.first),
        unclaimed_(blocks.first),
        end_(blocks.end) {}

  Batch take() {
    std::unique_lock lock(mutex_);
    if (due_ == end_) return {};
    while (!merged_.contains(due_)) {
      if (failure_) std::rethrow_exception(failure_);
      if (!merge_one(lock)) changed_.wait(lock);
    }
    Batch block = std::move(merged_.extract(due_++).mapped());
    recruit();
    return block;
  }

  void close() {
    std::unique_lock lock(mutex_);
    end_ = unclaimed_;
    changed_.wait(lock, [this] { return merging_ == 0; });
    merged_.clear();
    failure_ = nullptr;
  }

 private:
  [[nodiscard]] std::size_t claimable() const {
    return failure_ ? 0 : std::min(end_, due_ + ahead_ + 1) - unclaimed_;
  }

  /// False if there is no block to begin.
  bool merge_one(std::unique_lock<std::mutex>& lock) {
    if (claimable() == 0) return false;
    const std::size_t block = unclaimed_++;
    recruit();
    ++merging_;
    lock.unlock();
    try {
      Batch rows = plan_.merge(block, limit_);
      lock.lock();
      merged_.emplace(block, std::move(rows));
    } catch (...) {
      if (!lock) lock.lock();
      failure_ = std::current_exception();
    }
    --merging_;
    changed_.notify_all();
    return true;
  }

  /// A helper merges one block and goes to the back of the pool's queue, so other work gets its turns.
  void recruit() {
    for (; ahead_ > 0 && posted_ < claimable() && posted_ + helping_ + 1 < pool_.size(); ++posted_) {
      pool_.post([self = shared_from_this()] { self->help(); });
    }
  }

  void help() {
    std::unique_lock lock(mutex_);
    --posted_;
    ++helping_;
    merge_one(lock);
    --helping_;
    recruit();
  }

  const MergePlan& plan_;
  const std::size_t limit_;
  const std::size_t ahead_;
  ThreadPool& pool_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t due_;
  std::size_t unclaimed_;
  std::size_t end_;
  std::size_t merging_ = 0;
  std::size_t posted_ = 0;
  std::size_t helping_ = 0;
  std::map<std::size_t, Batch> merged_;
  std::exception_ptr failure_;
};

MergeReader::MergeReader(const MergePlan& plan, Blocks blocks, std::size_t limit, std::size_t ahead,
                         ThreadPool& pool)
    : window_(std::make_shared<Window>(plan, blocks, limit, ahead, pool)), rows_left_(limit) {}

MergeReader::~MergeReader() { window_->close(); }

Batch MergeReader::next_block() {
  if (rows_left_ == 0) return {};
  const Batch block = window_->take();
  const std::size_t rows = std::min(block.rows, rows_left_);
  rows_left_ -= rows;
  return slice(block, 0, rows);
}

Batch MergeReader::next_rows(std::size_t rows) {
  if (next_row_ == block_.rows) {
    block_ = {};
    block_ = next_block();
    next_row_ = 0;
  }
  rows = std::min(rows, block_.rows - next_row_);
  return slice(block_, std::exchange(next_row_, next_row_ + rows), rows);
}

}  // namespace jaldi
