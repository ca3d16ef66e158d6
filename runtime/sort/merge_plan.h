#pragma once

#include <memory>

#include "runtime/sort/sorted_runs.h"

namespace jaldi {

/// Cuts the merge of some runs into blocks that follow each other in the order, and that threads can merge
/// side by side. Of equal rows, those of an earlier run come first, so even one key is cut like any other.
/// Each page is read once, and is held from its first block to its last. Thread-safe.
class MergePlan {
 public:
  /// A block has about `block_bytes`, or a page of each run if that is more.
  MergePlan(const RowOrder& order, std::vector<SortedRun> runs, const SortedRuns& store,
            std::size_t block_bytes);
  ~MergePlan();

  [[nodiscard]] std::size_t blocks() const { return cuts_.size() + (runs_.empty() ? 0 : 1); }
  /// The size of all rows in memory.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// The first `limit` rows of a block, which has at least one. Call it once for each.
  [[nodiscard]] Batch merge(std::size_t block, std::size_t limit) const;

 private:
  struct SharedPage;
  struct Run {
    std::vector<SharedPage> pages;
    /// Each page's place when all are sorted by their first rows.
    std::vector<std::size_t> ranks;
  };
  /// A block starts with the first row of a page.
  struct Cut {
    std::size_t rank;
    std::size_t run;
    /// In `first_keys_`.
    RowId row;
  };

  void cut(std::span<const std::size_t> run_of_page, std::size_t pages_per_block);
  /// The pages of a run that may have rows of a block.
  [[nodiscard]] std::pair<std::size_t, std::size_t> pages_of(const Run& run, std::size_t block) const;
  [[nodiscard]] std::size_t rows_before(const Cut& cut, const Batch& page, std::size_t run) const;

  const RowOrder& order_;
  const SortedRuns& store_;
  mutable std::vector<Run> runs_;
  Batch first_keys_;
  std::vector<Cut> cuts_;
  std::size_t bytes_ = 0;
};

}  // namespace jaldi
