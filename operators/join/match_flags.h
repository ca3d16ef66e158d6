#pragma once

#include <atomic>
#include <vector>

#include "runtime/columns/column.h"

namespace jaldi {

/// Which rows of a table have had a match. Thread-safe.
class MatchFlags {
 public:
  explicit MatchFlags(std::size_t rows) : flags_(rows), first_unset_(rows / kLongGroup + 1) {}

  static std::size_t bytes_for(std::size_t rows) { return rows + rows / kLongGroup * sizeof(RowId); }

  [[nodiscard]] bool is_set(RowId row) const { return flags_[row].load(std::memory_order_relaxed); }
  /// Reads first, so that cores go on sharing the cache lines of rows that match often.
  void set(RowId row) {
    if (!is_set(row)) flags_[row].store(true, std::memory_order_relaxed);
  }

  /// Passes over leading rows of a key's group that are set, in amortised constant time.
  RowId skip_set_rows(RowId begin, RowId end) {
    if (end - begin < kLongGroup) return begin;
    std::atomic<RowId>& remembered = first_unset_[begin / kLongGroup];
    const RowId known = std::max(begin, remembered.load(std::memory_order_relaxed));
    RowId row = known;
    while (row < end && is_set(row)) ++row;
    if (row != known) remembered.store(row, std::memory_order_relaxed);
    return row;
  }

 private:
  /// No two groups this long start within the same multiple of it.
  static constexpr std::size_t kLongGroup = 16;

  std::vector<std::atomic<bool>> flags_;
  std::vector<std::atomic<RowId>> first_unset_;
};

}  // namespace jaldi
