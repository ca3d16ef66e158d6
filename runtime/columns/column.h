#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/columns/bitmap.h"
#include "runtime/memory/buffer.h"
#include "runtime/types/native.h"
#include "runtime/types/value.h"

namespace jaldi {

class LastingEntries;

using RowId = std::uint32_t;
using RowIds = std::span<const RowId>;

enum class Encoding : std::uint8_t {
  kFlat,
  kConstant,    ///< Every row is row 0 of base().
  kDictionary,  ///< Row i is row indices()[i] of base(), and is NULL if that row is.
};

/// What a flat column is made of.
struct FlatParts {
  /// One native value a row. A NULL row holds some readable value: any number, or a valid StringRef or
  /// ListRange, so that a kernel may compute on all rows and mask afterwards.
  Buffer values;
  /// A set bit for each row that is not NULL; none at all if no row is.
  Buffer validity;
  /// Keeps alive what long StringRefs point at.
  std::vector<Buffer> string_data;
  /// A list's elements, or a struct's fields with one row for each of its own. All are flat, none narrow.
  std::vector<class Column> children;
  /// `values` are int64 although the type's storage is kInt128. Most long decimals and timestamps fit.
  bool narrow = false;
};

/// The values of one field of a batch. Immutable and shared, so it is cheap to copy and thread-safe.
/// Code that does not care about encodings and widths calls flatten() first.
class Column {
 public:
  Column() = default;
  static Column flat(Type type, std::size_t size, FlatParts parts);
  /// Narrow if the value allows it.
  static Column constant(const Type& type, const Value& value, std::size_t size);
  /// `size` times one row of `source`.
  static Column repeat(const Column& source, RowId row, std::size_t size);
  /// The rows of `source` at `indices` (RowIds), without copying them. `source` may have any encoding.
  static Column dictionary(const Column& source, Buffer indices, std::size_t size);

  /// This flat column, marked as one of those that `entries` stands behind.
  [[nodiscard]] Column as_lasting(std::shared_ptr<LastingEntries> entries) const;

  explicit operator bool() const { return data_ != nullptr; }
  [[nodiscard]] const Type& type() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Encoding encoding() const;
  [[nodiscard]] bool is_flat() const { return encoding() == Encoding::kFlat; }
  /// How base() holds its values: type().storage(), or kInt64 if it is narrow.
  [[nodiscard]] Storage storage() const;
  [[nodiscard]] bool may_have_nulls() const { return static_cast<bool>(base().parts().validity); }

  /// The flat column that holds the values: this one, if it is flat.
  [[nodiscard]] const Column& base() const;
  /// Null unless this is a dictionary.
  [[nodiscard]] const RowId* indices() const { return index_buffer().data<RowId>(); }
  [[nodiscard]] const Buffer& index_buffer() const;
  [[nodiscard]] RowId base_row(std::size_t row) const;
  /// Null unless this is a dictionary over a lasting column.
  [[nodiscard]] LastingEntries* lasting() const;
  /// Whether this is a dictionary over that lasting column, with the very indices of `twin`.
  [[nodiscard]] bool is_twin_over(const Column& lasting_base, const Column& twin) const {
    // By the values, since with_type() makes a new base each time.
    return lasting() && base().values<void>() == lasting_base.values<void>() && indices() == twin.indices();
  }
  /// Whether both are the very same column. Keep a copy of a base() to cache work done on it.
  [[nodiscard]] bool is_same(const Column& other) const { return data_ == other.data_; }

  // For flat columns only.
  [[nodiscard]] const FlatParts& parts() const;
  template <typename T>
  [[nodiscard]] const T* values() const {
    return parts().values.data<T>();
  }
  /// Null if no row is NULL.
  [[nodiscard]] const std::uint64_t* validity() const { return parts().validity.data<std::uint64_t>(); }
  [[nodiscard]] const Column& child(std::size_t index) const { return parts().children[index]; }

  [[nodiscard]] bool is_null(std::size_t row) const {
    return may_have_nulls() && !test_bit(base().validity(), base_row(row));
  }
  /// Slow: for constants, tests and messages.
  [[nodiscard]] Value value_at(std::size_t row) const;

  /// Flat and not narrow.
  [[nodiscard]] Column flatten() const;
  /// Flat, and narrow if it was.
  [[nodiscard]] Column flatten_keeping_width() const;
  /// The same bytes as another type, whose storage() must be this column's or, for kInt64, kInt128.
  [[nodiscard]] Column with_type(const Type& type) const;

 private:
  struct Data;
  explicit Column(Data data);

  std::shared_ptr<const Data> data_;
};

struct Column::Data {
  Type type;
  std::size_t size = 0;
  Encoding encoding = Encoding::kFlat;
  Storage storage = Storage::kInt8;
  FlatParts parts;
  Column base;
  Buffer indices;
  std::shared_ptr<LastingEntries> lasting;
};

inline const Type& Column::type() const { return data_->type; }
inline std::size_t Column::size() const { return data_->size; }
inline Encoding Column::encoding() const { return data_->encoding; }
inline Storage Column::storage() const { return data_->storage; }
inline const Column& Column::base() const { return is_flat() ? *this : data_->base; }
inline const Buffer& Column::index_buffer() const { return data_->indices; }
inline LastingEntries* Column::lasting() const {
  return encoding() == Encoding::kDictionary ? data_->base.data_->lasting.get() : nullptr;
}
inline const FlatParts& Column::parts() const { return data_->parts; }
inline RowId Column::base_row(std::size_t row) const {
  if (is_flat()) return static_cast<RowId>(row);
  return encoding() == Encoding::kConstant ? 0 : indices()[row];
}

/// Reads rows of a column of any encoding, which must outlive it. T is the type of column.storage().
template <typename T>
class ColumnView {
 public:
  explicit ColumnView(const Column& column)
      : values_(column.base().values<T>()),
        validity_(column.base().validity()),
        indices_(column.indices()),
        row_mask_(column.encoding() == Encoding::kConstant ? 0 : ~std::size_t{0}) {}

  const T& operator[](std::size_t row) const { return values_[index(row)]; }
  [[nodiscard]] bool has_nulls() const { return validity_ != nullptr; }
  [[nodiscard]] bool is_valid(std::size_t row) const { return !validity_ || test_bit(validity_, index(row)); }

 private:
  [[nodiscard]] std::size_t index(std::size_t row) const {
    return indices_ ? indices_[row] : row & row_mask_;
  }

  const T* values_;
  const std::uint64_t* validity_;
  const RowId* indices_;
  std::size_t row_mask_;
};

}  // namespace jaldi
