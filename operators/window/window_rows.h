#pragma once

#include "operators/window/window_call.h"
#include "runtime/sort/row_order.h"

namespace jaldi {

/// What a row is the first of, in a window's order. Each implies the one before.
enum class RowStart : std::uint8_t { kNothing, kPeers, kPartition };

/// Finds where the keys of sorted rows change, batch after batch.
class StartFinder {
 public:
  /// The batches' columns are that many partition keys, and then the order's keys.
  explicit StartFinder(std::size_t partition_keys) : partition_keys_(partition_keys) {}

  std::vector<RowStart> find(const Batch& keys);

 private:
  std::size_t partition_keys_;
  /// No rows before the first batch.
  Batch last_row_;
};

/// For each row, a range of rows. Neither bound ever falls from one row to the next.
struct RowRanges {
  std::vector<RowId> begin;
  std::vector<RowId> end;
};

/// For each row, those from its last start of that kind up to the next.
RowRanges ranges_between(std::span<const RowStart> starts, RowStart kind);

/// Whole partitions, in the window's order.
struct WindowRows {
  std::span<const RowStart> starts;
  /// The order's first key, flat, if a frame measures it.
  Column key;
  bool descending = false;

  [[nodiscard]] std::size_t size() const { return starts.size(); }
  /// An empty frame has its end at its begin.
  [[nodiscard]] RowRanges frames(const WindowFrame& frame) const;
};

/// Throws kLimit if an INT cannot number that many rows.
void check_partition_size(std::uint64_t rows);

/// The given rows of a flat column, where the one after its last is NULL.
Column take_or_null(const Column& flat, RowIds rows);

}  // namespace jaldi
