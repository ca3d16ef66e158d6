#pragma once

#include <mutex>
#include <variant>

#include "runtime/columns/batch.h"
#include "runtime/counters.h"
#include "runtime/resources.h"

namespace jaldi {

/// Rows in order, as pages that are in memory or on disk.
struct SortedRun {
  using Page = std::variant<Batch, SpilledPage>;

  std::vector<Page> pages;
};

/// The runs of one task's sort, or any rows that it puts by for later. Thread-safe.
class SortedRuns {
 public:
  SortedRuns(const Resources& resources, Counters& counters);

  /// Keeps the rows in memory while the sort is within its share of the budget, and else spills them.
  void add(const Batch& sorted);
  /// Appends rows to a run that the caller is writing.
  void spill(const Batch& sorted, SortedRun& run);
  [[nodiscard]] Batch read(SortedRun::Page page) const;

  /// How many runs all threads' merges together may read from disk at once.
  [[nodiscard]] std::size_t fan_in() const;
  /// The most that a page read from disk takes.
  [[nodiscard]] std::size_t page_bytes() const { return largest_page_bytes_; }

  /// These three may be used only while no driver adds rows. Each list is in order of arrival.
  std::vector<SortedRun> take_all();
  std::vector<SortedRun::Page> take_pages();
  std::vector<SortedRun>& on_disk() { return on_disk_; }

 private:
  bool try_keep(const Batch& sorted);

  const Resources& resources_;
  Counters& counters_;
  bool must_spill_;
  std::unique_ptr<SpillFile> file_;
  std::atomic<std::size_t> largest_page_bytes_ = 1;
  std::mutex mutex_;
  Reservation memory_;
  std::vector<SortedRun> in_memory_;
  std::vector<SortedRun> on_disk_;
};

}  // namespace jaldi
