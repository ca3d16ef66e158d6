#pragma once

#include "runtime/sort/row_order.h"

namespace jaldi {

/// A batch of one side of a merge join. Rows with a NULL key match nothing, so they may stand anywhere.
struct KeyedRows {
  KeyedRows() = default;
  /// `order` is over the keys alone, which are the columns of `batch` at `key_columns`.
  KeyedRows(Batch batch, std::span<const std::size_t> key_columns, const RowOrder& order);

  [[nodiscard]] std::size_t size() const { return rows.size(); }

  Batch batch;
  /// The rows without a NULL key, and their keys.
  std::vector<RowId> rows;
  PrefixedBatch keys;
};

/// Sees to it that the batches of one side are in order.
class OrderCheck {
 public:
  /// `side` names the rows in a message.
  OrderCheck(const RowOrder& order, std::string side) : order_(order), side_(std::move(side)) {}

  /// Throws kData.
  void check(const PrefixedBatch& keys);

 private:
  void check_pair(const PrefixedBatch& earlier, std::size_t earlier_row, const PrefixedBatch& later,
                  std::size_t later_row) const;

  const RowOrder& order_;
  std::string side_;
  PrefixedBatch previous_;
};

/// Walks over the keys that two batches share.
class SharedKeys {
 public:
  /// Positions among the keyed rows.
  struct Run {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  /// Neither side may be empty, and all three must outlive it.
  SharedKeys(const RowOrder& order, const PrefixedBatch& probe, const PrefixedBatch& build);

  /// Moves to the next key that both sides have; false if there is none.
  bool next();

  Run probe_run;
  Run build_run;

 private:
  [[nodiscard]] std::size_t first_not_before(const PrefixedBatch& side, const PrefixedBatch& other) const;
  [[nodiscard]] Run run_from(const PrefixedBatch& side, std::size_t begin) const;

  const RowOrder& order_;
  const PrefixedBatch& probe_;
  const PrefixedBatch& build_;
};

}  // namespace jaldi
