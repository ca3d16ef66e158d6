#pragma once

#include "runtime/columns/column_builder.h"
#include "runtime/sort/row_order.h"
#include "runtime/sort/sorted_runs.h"

namespace jaldi {

/// Merges runs, holding one page of each. Of equal rows, those of an earlier run come first.
class RunMerger {
 public:
  /// Yields at most `limit` rows.
  RunMerger(const RowOrder& order, std::vector<SortedRun> runs, const SortedRuns& store, std::size_t limit,
            const Resources& resources);

  /// The next rows, which may be several batches' worth; none at the end.
  Batch next();

 private:
  struct Cursor {
    SortedRun run;
    std::size_t next_page = 0;
    Batch page;
    std::size_t row = 0;
    /// The page's rows from here to `row` are merged but not yet copied out.
    std::size_t first_uncopied = 0;
    /// Their number among `segment_starts_`.
    RowId segment = 0;
    /// Of the rows from `first_prefixed` on.
    std::vector<SortPrefix> prefixes;
    std::size_t first_prefixed = 0;
  };

  struct Pick {
    RowId segment;
    RowId offset;
  };

  Batch next_of_sole_run();
  SortPrefix head_of(RowId run);
  bool refill(Cursor& cursor);
  void copy_out(Cursor& cursor);
  [[nodiscard]] bool is_before(SortPrefix left, SortPrefix right) const;
  [[nodiscard]] bool wins_tie(RowId run, RowId rival) const;
  SortPrefix play(std::size_t node);
  void pick_winner();

  const RowOrder& order_;
  const SortedRuns& store_;
  std::size_t rows_left_;
  std::size_t block_rows_;
  std::size_t block_bytes_;
  Reservation memory_;
  std::vector<Cursor> cursors_;
  /// A tree of losers, each tagged with its run; the winner is at 0.
  std::vector<SortPrefix> tree_;

  /// Each run's share of a block is copied in one go, and the block is then put in order.
  BatchBuilder block_;
  std::vector<RowId> segment_starts_;
  std::vector<Pick> picks_;
  std::size_t row_bytes_ = 1;
};

}  // namespace jaldi
