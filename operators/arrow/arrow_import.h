#pragma once

#include <optional>

#include "operators/arrow/arrow_handle.h"
#include "operators/arrow/arrow_layout.h"
#include "runtime/columns/batch.h"

// Arrow's C data interface to columns that own their bytes. All throw kData for an array that breaks the
// format's rules, as far as the interface lets that be seen.

namespace jaldi {

/// Dictionary arrays become dictionary columns.
Column import_column(const ArrowLayout& layout, const ArrowArray& array);
/// A struct array, with a field for each column.
Batch import_batch(const ArrowLayout& layout, const ArrowArray& array);

/// Reads a stream of struct arrays. Not thread-safe.
class ArrowStreamReader {
 public:
  explicit ArrowStreamReader(ArrowHandle<ArrowArrayStream> stream);

  [[nodiscard]] const Schema& schema() const { return layout_.type.fields(); }
  /// Never empty, and at most `max_rows`.
  std::optional<Batch> next(std::size_t max_rows);

 private:
  void check(int status);

  ArrowHandle<ArrowArrayStream> stream_;
  ArrowLayout layout_;
  ArrowHandle<ArrowArray> array_;
  std::size_t imported_rows_ = 0;
  /// The part of `array_` that was imported last, and how much of that has been returned.
  Batch piece_;
  std::size_t returned_rows_ = 0;
};

}  // namespace jaldi
