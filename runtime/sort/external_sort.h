#pragma once

#include <atomic>
#include <optional>

#include "runtime/sort/run_merger.h"
#include "runtime/sort/run_writer.h"

namespace jaldi {

/// A sort of any size, in short steps. Any number of threads write; then come merge passes, for as long as
/// one is called for; then one thread reads. What it is made from must outlive it.
class ExternalSort {
 public:
  /// One thread's share of a merge pass.
  class PassWorker {
   public:
    explicit PassWorker(ExternalSort& sort) : sort_(sort) {}
    /// False once nothing is left.
    bool step();

   private:
    ExternalSort& sort_;
    std::size_t group_ = 0;
    std::optional<RunMerger> merger_;
  };

  ExternalSort(const RowOrder& order, std::size_t limit, const Resources& resources, Counters& counters)
      : order_(order), limit_(limit), resources_(resources), runs_(resources, counters) {}

  [[nodiscard]] RunWriter make_writer() { return {order_, limit_, runs_, resources_}; }
  /// Sets up a pass that leaves fewer runs on disk, and says how many may work on it; 0 if none is needed.
  std::size_t start_pass();
  /// The next batch in order, which has no rows at the end.
  Batch read();

 private:
  const RowOrder& order_;
  std::size_t limit_;
  const Resources& resources_;
  SortedRuns runs_;

  /// Spilled runs, of which each group is to become one.
  std::vector<std::vector<SortedRun>> groups_;
  std::atomic<std::size_t> next_group_ = 0;

  std::optional<RunMerger> merger_;
  Batch block_;
  std::size_t next_row_ = 0;
};

}  // namespace jaldi
