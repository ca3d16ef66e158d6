#pragma once

#include <span>
#include <vector>

#include "runtime/columns/batch.h"

namespace jaldi {

struct SortKey {
  /// A position in the rows.
  std::size_t column;
  Type type;
  bool descending;
  bool nulls_first;
};

/// The first 96 bits of a row's keys, coded so that they order as numbers, above 32 bits that are the
/// holder's to use. Rows with different prefixes order as those do.
using SortPrefix = UInt128;

inline RowId tag_of(SortPrefix prefix) { return static_cast<RowId>(prefix); }
inline bool has_same_keys(SortPrefix left, SortPrefix right) { return (left ^ right) >> 32 == 0; }

/// Rows with their prefixes, for comparing them often.
struct PrefixedBatch {
  Batch batch;
  std::vector<SortPrefix> prefixes;
};

/// An ORDER BY over rows of any encoding. Thread-safe.
class RowOrder {
 public:
  explicit RowOrder(std::vector<SortKey> keys);

  /// Writes each row's prefix, with a tag of 0.
  void write_prefixes(const Batch& batch, SortPrefix* prefixes) const;
  /// Whether rows with the same prefix are equal.
  [[nodiscard]] bool prefix_decides() const { return decided_keys_ == keys_.size(); }
  /// Orders two rows that have the same prefix.
  [[nodiscard]] std::weak_ordering break_tie(const Batch& left, std::size_t left_row, const Batch& right,
                                             std::size_t right_row) const;

  [[nodiscard]] PrefixedBatch with_prefixes(Batch batch) const;
  [[nodiscard]] std::weak_ordering compare(const PrefixedBatch& left, std::size_t left_row,
                                           const PrefixedBatch& right, std::size_t right_row) const {
    const std::weak_ordering order = left.prefixes[left_row] <=> right.prefixes[right_row];
    return order != 0 || prefix_decides() ? order : break_tie(left.batch, left_row, right.batch, right_row);
  }

  /// The first `limit` rows in order. Equal rows keep theirs.
  [[nodiscard]] std::vector<RowId> sort(const Batch& batch, std::size_t limit) const;

 private:
  [[nodiscard]] std::vector<RowId> sort_at_depth(const Batch& batch, std::size_t limit, int depth) const;
  void sort_ties(const Batch& batch, std::span<RowId> ties, int depth) const;

  std::vector<SortKey> keys_;
  /// How many leading keys have a part in the prefix, and how many are wholly in it.
  std::size_t coded_keys_ = 0;
  std::size_t decided_keys_ = 0;
};

}  // namespace jaldi
