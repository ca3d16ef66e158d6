#pragma once

#include "operators/formats/format.h"

namespace jaldi {

/// Reads a format that stores row after row: it finds the rows of a block of bytes, and converts a column
/// only when that is asked for.
class BlockSplitReader : public SplitReader {
 public:
  std::size_t next_window(std::size_t max_rows) final {
    window_start_ += window_rows_;
    if (window_start_ == block_rows_) {
      block_rows_ = next_block();
      window_start_ = 0;
    }
    // A block's windows are of one size, so that none is tiny.
    const std::size_t left = block_rows_ - window_start_;
    window_rows_ = left == 0 ? 0 : divide_up(left, divide_up(left, std::min(max_rows, left)));
    return window_rows_;
  }

 protected:
  /// Which row of the block is the window's first.
  [[nodiscard]] std::size_t window_start() const { return window_start_; }

 private:
  /// Moves on to the next block that has rows and returns their number, or 0 at the end.
  virtual std::size_t next_block() = 0;

  static std::size_t divide_up(std::size_t total, std::size_t part) { return (total + part - 1) / part; }

  std::size_t block_rows_ = 0;
  std::size_t window_start_ = 0;
  std::size_t window_rows_ = 0;
};

}  // namespace jaldi
