#pragma once

#include "runtime/sort/merge_plan.h"

namespace jaldi {

/// Reads some blocks of a merge in order, while idle threads of the pool merge the next ones. It never waits
/// for a block that no thread has begun. One thread at a time may use it.
class MergeReader {
 public:
  struct Blocks {
    std::size_t first;
    std::size_t end;
  };

  /// Yields at most `limit` rows, and has up to `ahead` blocks merged before they are due.
  MergeReader(const MergePlan& plan, Blocks blocks, std::size_t limit, std::size_t ahead, ThreadPool& pool);
  MergeReader(const MergeReader&) = delete;
  /// Returns once no other thread uses the plan.
  ~MergeReader();

  /// The next block; no rows at the end.
  Batch next_block();
  /// The next rows, at most that many; none at the end. Use only one of the two.
  Batch next_rows(std::size_t rows);

 private:
  class Window;

  std::shared_ptr<Window> window_;
  std::size_t rows_left_;
  Batch block_;
  std::size_t next_row_ = 0;
};

}  // namespace jaldi
