#pragma once

#include <atomic>

#include "operators/join/build_rows.h"

namespace jaldi {

/// Puts the rows of many chunks at chosen positions of one flat column.
class ColumnAssembler {
 public:
  /// With `adds_null_row`, a NULL follows the `rows` rows. Holds no memory yet.
  ColumnAssembler(Type type, const ColumnExtent& extent, std::size_t rows, bool adds_null_row);

  [[nodiscard]] std::size_t bytes() const;
  /// Those that are touched from the start, whereas the rest fill up as chunks are freed.
  [[nodiscard]] std::size_t fixed_width_bytes() const { return size_ * width_of(storage_); }

  void allocate(std::size_t chunks);
  /// Several threads may place different chunks at once.
  void place(std::size_t chunk, const Column& values, const RowId* positions);
  /// Takes no time unless the type is nested.
  Column finish();

 private:
  struct NestedChunk {
    Column values;
    std::vector<RowId> positions;
  };

  void place_strings(const Column& values, const RowId* positions);
  void place_nulls(const Column& values, const RowId* positions);
  Column gather_nested();

  Type type_;
  ColumnExtent extent_;
  Storage storage_;
  std::size_t rows_;
  std::size_t size_;
  FlatParts parts_;
  std::atomic<std::size_t> string_bytes_used_ = 0;
  std::vector<NestedChunk> nested_;
};

}  // namespace jaldi
