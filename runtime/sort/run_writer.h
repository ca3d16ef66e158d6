#pragma once

#include "runtime/columns/column_builder.h"
#include "runtime/sort/row_order.h"
#include "runtime/sort/sorted_runs.h"

namespace jaldi {

/// Turns one driver's rows into sorted runs of at most `limit` rows. Once it has seen that many, it drops
/// the rows that come after the last of them without touching their other columns.
class RunWriter {
 public:
  RunWriter(const RowOrder& order, std::size_t limit, SortedRuns& runs, const Resources& resources);

  void add(const Batch& batch);
  void flush();

 private:
  RowIds rows_before_threshold(const Batch& batch);
  Batch sort_buffer();
  void make_room();

  const RowOrder& order_;
  std::size_t limit_;
  SortedRuns& runs_;
  std::size_t most_rows_;
  std::size_t most_bytes_;
  BatchBuilder buffer_;
  /// The rows of the last run, for which the buffer has room from the start.
  std::size_t capacity_ = 0;
  Reservation memory_;

  /// One row, or none yet.
  Batch threshold_;
  SortPrefix threshold_prefix_ = 0;
  Scratch<SortPrefix> prefixes_;
  Scratch<RowId> survivors_;
};

}  // namespace jaldi
