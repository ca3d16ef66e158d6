#pragma once

#include <vector>

#include "runtime/columns/batch.h"

namespace jaldi {

/// Lets rows be copied without the strings that they take from lasting columns. The dictionaries that share
/// their indices with such a string are packed into one column of those indices.
class IndexPacking {
 public:
  /// Packs all that it can of batches that are encoded as this one is.
  explicit IndexPacking(const Batch& batch);

  [[nodiscard]] bool suits(const Batch& batch) const;
  /// Stops packing the columns in which `batch` differs.
  void adapt_to(const Batch& batch);

  [[nodiscard]] Batch pack(const Batch& batch) const;
  /// `packed` has flat columns.
  [[nodiscard]] Batch unpack(Batch packed) const;

 private:
  struct Slot {
    /// Empty if the column is copied as it is.
    Column base;
    /// The first column that has the same indices.
    std::size_t twin = 0;
  };

  [[nodiscard]] bool suits(const Batch& batch, std::size_t column) const;

  /// One for each column, or none if nothing is packed.
  std::vector<Slot> slots_;
};

}  // namespace jaldi
