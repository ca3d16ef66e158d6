#pragma once

#include "runtime/sort/row_order.h"

namespace jaldi {

/// The order in which both sides of a merge join arrive. NULL is the smallest value of a null-safe key.
struct MergeOrder {
  struct Key {
    Type type;
    bool descending;
    bool null_safe;
  };

  explicit MergeOrder(std::vector<Key> merge_keys);

  std::vector<Key> keys;
  /// Over the keys alone.
  RowOrder rows;
  /// Whether there is one key, whose values compare as 64-bit integers.
  bool is_numeric;
};

/// A batch of one side of a merge join. A row with a NULL key matches nothing unless that key is null-safe,
/// so it may stand anywhere. The others are the keyed rows, and positions count among these.
class KeyedRows {
 public:
  KeyedRows(Batch whole, std::span<const std::size_t> key_columns, const MergeOrder& order);

  [[nodiscard]] const Batch& batch() const { return batch_; }
  [[nodiscard]] RowId size() const { return static_cast<RowId>(keys_.batch.rows); }
  [[nodiscard]] bool are_all_keyed() const { return size() == batch_.rows; }
  [[nodiscard]] RowId row(RowId position) const { return are_all_keyed() ? position : rows_[position]; }
  /// Turns positions into rows of the batch.
  void to_rows(std::span<RowId> positions) const;
  /// For a numeric order: a number for each key, which never falls.
  [[nodiscard]] const std::int64_t* numbers() const { return numbers_.values<std::int64_t>(); }
  [[nodiscard]] const MergeOrder& order() const { return *order_; }

  [[nodiscard]] std::weak_ordering compare(RowId position, const KeyedRows& other,
                                           RowId other_position) const {
    if (order_->is_numeric) return numbers()[position] <=> other.numbers()[other_position];
    return order_->rows.compare(keys_, position, other.keys_, other_position);
  }
  /// The first position whose key is not before, or is after, one of `other`.
  [[nodiscard]] RowId lower_bound(const KeyedRows& other, RowId other_position) const;
  [[nodiscard]] RowId upper_bound(const KeyedRows& other, RowId other_position) const;

  [[nodiscard]] Batch key_at(RowId position) const { return slice(keys_.batch, position, 1); }

 private:
  const MergeOrder* order_;
  Batch batch_;
  /// Empty if all are keyed.
  std::vector<RowId> rows_;
  /// Without prefixes in a numeric order.
  PrefixedBatch keys_;
  Column numbers_;
};

/// Sees to it that the batches of one side are in order.
class OrderCheck {
 public:
  /// `side` names the rows in a message.
  explicit OrderCheck(std::string side) : side_(std::move(side)) {}

  /// Throws a LayoutError.
  void check(const KeyedRows& rows);

 private:
  void check_pair(const KeyedRows& earlier, RowId earlier_position, const KeyedRows& later,
                  RowId later_position) const;

  std::string side_;
  /// The last key so far.
  std::optional<KeyedRows> previous_;
};

}  // namespace jaldi
