#pragma once

#include <optional>

#include "operators/formats/format.h"

namespace jaldi {

/// Reads a split that comes as whole batches, of any size and with all the declared columns.
class BatchSplitReader : public SplitReader {
 public:
  std::size_t next_window(std::size_t max_rows) final {
    first_row_ += window_rows_;
    window_rows_ = 0;
    while (first_row_ == batch_.rows) {
      std::optional<Batch> next = next_batch();
      if (!next) return 0;
      batch_ = std::move(*next);
      first_row_ = 0;
    }
    return window_rows_ = std::min(max_rows, batch_.rows - first_row_);
  }

  Column read(std::size_t column, RowIds rows) final {
    const Column window = slice(batch_.columns[column], first_row_, window_rows_);
    return rows.size() == window_rows_ ? window : take(window, rows);
  }

 private:
  virtual std::optional<Batch> next_batch() = 0;

  Batch batch_;
  std::size_t first_row_ = 0;
  std::size_t window_rows_ = 0;
};

}  // namespace jaldi
