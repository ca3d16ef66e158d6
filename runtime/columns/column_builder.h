#pragma once

#include <vector>

#include "runtime/columns/batch.h"
#include "runtime/columns/string_arena.h"

namespace jaldi {

/// Gathers rows into one flat column that owns all its bytes. Not thread-safe.
/// The result is narrow if every appended column was.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(Type type, std::size_t capacity = 0);

  /// `source` has this builder's type, in any encoding.
  void append(const Column& source);
  void append(const Column& source, RowIds rows);
  void append_null() { append_value(Value()); }
  /// Slow: for constants and tests.
  void append_value(const Value& value);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t allocated_bytes() const;

  /// Leaves the builder empty, and ready for more.
  Column build();

 private:
  /// `rows` is null for the first `count` rows.
  void append_flat(const Column& flat, const RowId* rows, std::size_t count);
  void append_values(const Column& flat, const RowId* rows, std::size_t count);
  void own_strings(std::size_t count);
  void own_elements(const Column& elements, std::size_t count);
  void make_room(std::size_t more);
  void track_nulls();
  void widen();
  [[nodiscard]] Storage storage() const { return narrow_ ? Storage::kInt64 : type_.storage(); }

  Type type_;
  bool narrow_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::size_t first_capacity_;
  Buffer values_;
  Buffer validity_;
  StringArena strings_;
  std::vector<ColumnBuilder> children_;
};

/// A ColumnBuilder for each column. It takes its types from the first batch.
class BatchBuilder {
 public:
  explicit BatchBuilder(std::size_t capacity = 0) : capacity_(capacity) {}

  void append(const Batch& source);
  void append(const Batch& source, RowIds rows);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t allocated_bytes() const;

  /// Leaves the builder empty, and ready for more.
  Batch build();

 private:
  void adopt_types(const Batch& source);

  std::size_t capacity_;
  std::size_t rows_ = 0;
  std::vector<ColumnBuilder> columns_;
};

/// A flat column that is not narrow.
Column column_of(const Type& type, std::span<const Value> values);

}  // namespace jaldi
