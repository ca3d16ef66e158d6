#pragma once

#include "runtime/sort/row_order.h"

namespace jaldi {

/// Cuts an order into ranges, each of which but the first begins at a boundary. Thread-safe.
class KeyRanges {
 public:
  /// Rows here hold just the keys. Throws kInvalid unless the boundaries are in order.
  KeyRanges(RowOrder order, Batch boundaries);

  [[nodiscard]] std::size_t count() const { return boundaries_.batch.rows + 1; }
  /// Writes the number of each row's range.
  void find(Batch keys, std::uint32_t* ranges) const;

 private:
  RowOrder order_;
  PrefixedBatch boundaries_;
};

}  // namespace jaldi
