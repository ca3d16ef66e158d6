#pragma once

#include "operators/formats/positions.h"
#include "runtime/columns/column.h"

// Columnar files store a value only for the rows that are not NULL.

namespace jaldi {

/// Which of some rows are not NULL. It is asked about them in ascending order.
class Presence {
 public:
  Presence() = default;
  explicit Presence(Buffer bitmap) : bitmap_(std::move(bitmap)) {}

  [[nodiscard]] bool has_nulls() const { return static_cast<bool>(bitmap_); }

  /// Where the values of `rows` are. Writes the validity of each row.
  Positions locate(const Positions& rows, Buffer& validity, Scratch<std::uint32_t>& scratch);

 private:
  std::uint32_t values_before(std::uint32_t row);

  Buffer bitmap_;
  std::size_t word_ = 0;
  std::uint32_t values_before_word_ = 0;
};

/// Gives each valid row the next of `values`, a flat column that is no struct.
Column spread(const Column& values, Buffer validity, std::size_t rows);

/// Gives each valid row the next of `codes`, and the others `null_code`. It reads one code too many.
void spread_codes(const RowId* codes, const Buffer& validity, std::size_t rows, RowId null_code, RowId* out);

}  // namespace jaldi
