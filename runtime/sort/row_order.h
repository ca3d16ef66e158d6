#pragma once

#include <bit>
#include <limits>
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

/// Orders two rows by one key, whose columns these are.
std::weak_ordering compare_by(const SortKey& key, const Column& left, std::size_t left_row,
                              const Column& right, std::size_t right_row);

/// An integer that orders as compare_keys orders the number.
template <typename T>
auto ordered_bits(T number) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  const auto bits =
      std::bit_cast<Bits>(number != number ? std::numeric_limits<T>::quiet_NaN() : number + T{0});
  return bits < 0 ? bits ^ std::numeric_limits<Bits>::max() : bits;
}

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

  [[nodiscard]] const std::vector<SortKey>& keys() const { return keys_; }
  /// The same order, over what keys_of() gives.
  [[nodiscard]] RowOrder over_keys() const;
  [[nodiscard]] Batch keys_of(const Batch& rows) const;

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
  std::vector<SortKey> keys_;
  /// How many leading keys have a part in the prefix, and how many are wholly in it.
  std::size_t coded_keys_ = 0;
  std::size_t decided_keys_ = 0;
};

}  // namespace jaldi
