#pragma once

#include <memory>
#include <span>

#include "jaldi/detail/cells.h"
#include "runtime/columns/batch.h"

namespace jaldi {

Type type_of(const api::detail::Shape& shape);

/// Whether each of its members is a column. Any other shape is one column.
bool is_whole_row(const api::detail::Shape& shape);

/// The columns that rows of this shape make. `names`, if there are any, replace their own.
Schema schema_of(const api::detail::Shape& shape, std::span<const std::string> names);

/// Turns rows of a C++ type into batches.
class RowWriter {
 public:
  /// The shape is not kept.
  RowWriter(const api::detail::Shape& shape, const Schema& schema);
  ~RowWriter();

  /// Room for a new batch. It is the same object each time.
  api::detail::Slots& start(std::size_t capacity);
  /// Throws kData for a DECIMAL with more digits than its type has.
  Batch finish(std::size_t rows);

 private:
  class ColumnSlots;

  bool is_whole_row_;
  std::unique_ptr<ColumnSlots> root_;
};

}  // namespace jaldi
