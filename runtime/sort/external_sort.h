#pragma once

#include <atomic>
#include <optional>

#include "runtime/sort/merge_reader.h"
#include "runtime/sort/run_writer.h"

namespace jaldi {

/// A sort of any size, in short steps. Any number of threads write; then come merge passes, for as long as
/// one is called for; then the rows are read, all by one thread or in ranges by several. What it is made from
/// must outlive it.
class ExternalSort {
 public:
  /// One thread's share of a merge pass.
  class PassWorker {
   public:
    explicit PassWorker(ExternalSort& sort) : sort_(sort), memory_(*sort.resources_.memory) {}
    /// False once nothing is left.
    bool step();

   private:
    ExternalSort& sort_;
    std::size_t group_ = 0;
    Reservation memory_;
    std::optional<MergePlan> plan_;
    std::optional<MergeReader> reader_;
  };

  ExternalSort(const RowOrder& order, std::size_t limit, const Resources& resources, Counters& counters)
      : order_(order),
        limit_(limit),
        resources_(resources),
        runs_(resources, counters, &order),
        memory_(*resources.memory) {}

  [[nodiscard]] RunWriter make_writer() { return {order_, limit_, runs_, resources_}; }
  /// Sets up a pass that leaves fewer runs on disk, and says how many may work on it; 0 if none is needed.
  std::size_t start_pass();
  /// The next batch in order, which has no rows at the end. Idle threads merge the rows that follow.
  Batch read();

  /// In place of read(), if there is no limit: cuts the order into at most `most` ranges of at least
  /// `least_bytes`, and returns their number and how many may be read at once.
  struct Ranges {
    std::size_t count;
    std::size_t readers;
  };
  Ranges cut_into_ranges(std::size_t most, std::size_t least_bytes);
  /// Thread-safe. Call it once for each range.
  [[nodiscard]] std::unique_ptr<MergeReader> read_range(std::size_t range) const;

 private:
  [[nodiscard]] std::size_t block_bytes() const;
  /// What it takes to hold one block of these runs, or a page of each.
  [[nodiscard]] std::size_t merging_bytes(std::size_t runs) const;

  const RowOrder& order_;
  std::size_t limit_;
  const Resources& resources_;
  SortedRuns runs_;
  /// Spilled runs, of which each group is to become one.
  std::vector<std::vector<SortedRun>> groups_;
  std::atomic<std::size_t> next_group_ = 0;

  Reservation memory_;
  std::optional<MergePlan> plan_;
  std::size_t ranges_ = 1;
  std::size_t blocks_ahead_ = 0;
  std::unique_ptr<MergeReader> reader_;
};

}  // namespace jaldi
