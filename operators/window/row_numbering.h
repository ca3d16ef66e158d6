#pragma once

#include "operators/window/window_rows.h"

namespace jaldi {

/// row_number, rank or dense_rank, which need no row but those before, and so go on from batch to batch.
class RowNumbering {
 public:
  /// Nothing for any other function.
  static std::optional<RowNumbering> of(std::string_view function);

  Column next(std::span<const RowStart> starts);

 private:
  RowNumbering(RowStart counted, bool is_dense) : counted_(counted), is_dense_(is_dense) {}

  /// What makes a row's number differ from the one before.
  RowStart counted_;
  bool is_dense_;
  std::uint64_t position_ = 0;
  std::uint64_t number_ = 0;
};

}  // namespace jaldi
