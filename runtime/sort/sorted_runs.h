#pragma once

#include <mutex>
#include <variant>

#include "runtime/columns/batch.h"
#include "runtime/columns/column_builder.h"
#include "runtime/counters.h"
#include "runtime/resources.h"
#include "runtime/sort/row_order.h"

namespace jaldi {

/// Rows in order, as pages that are in memory or on disk.
struct SortedRun {
  using Page = std::variant<Batch, SpilledPage>;

  std::vector<Page> pages;
  /// The keys of each page's first row.
  BatchBuilder first_keys;
  /// Of the rows in memory.
  std::size_t bytes = 0;
};

/// The runs of one task's sort, or any rows that it puts by for later. Thread-safe.
class SortedRuns {
 public:
  /// Runs can be merged only if they have an `order`, which must outlive this.
  SortedRuns(const Resources& resources, Counters& counters, const RowOrder* order = nullptr);

  /// Keeps the rows in memory while the sort is within its share of the budget, and else spills them.
  void add(const Batch& sorted);
  /// Appends rows to a run that the caller is writing.
  void spill(const Batch& sorted, SortedRun& run);
  [[nodiscard]] Batch read(SortedRun::Page page) const;

  /// How many runs all threads' merges together may read from disk at once.
  [[nodiscard]] std::size_t fan_in() const;
  /// The most that a page takes in memory.
  [[nodiscard]] std::size_t page_bytes() const { return largest_page_bytes_; }

  /// These three may be used only while no driver adds rows. Each list is in order of arrival.
  std::vector<SortedRun> take_all();
  std::vector<SortedRun::Page> take_pages();
  std::vector<SortedRun>& on_disk() { return on_disk_; }

 private:
  bool try_reserve(std::size_t bytes);
  [[nodiscard]] std::size_t page_rows(const Batch& sorted) const;
  void append(const Batch& sorted, std::size_t page_rows, bool spills, SortedRun& run);

  const Resources& resources_;
  Counters& counters_;
  const RowOrder* order_;
  bool must_spill_;
  std::unique_ptr<SpillFile> file_;
  std::atomic<std::size_t> largest_page_bytes_ = 1;
  std::mutex mutex_;
  Reservation memory_;
  std::vector<SortedRun> in_memory_;
  std::vector<SortedRun> on_disk_;
};

}  // namespace jaldi
