#pragma once

#include <functional>
#include <iterator>
#include <memory>
#include <ranges>
#include <span>

#include "jaldi/arrow_abi.h"
#include "jaldi/types.h"

namespace jaldi::api {

struct Column {
  std::string name;
  /// In HiveQL, such as "decimal(10,2)" or "array<string>".
  std::string type;

  bool operator==(const Column&) const = default;
};

using Names = std::vector<std::string>;

/// Rows of a batch as values of T. It keeps the batch alive, and so what any std::string_view points at.
template <typename T>
class Rows {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = std::forward_iterator_tag;
    using value_type = T;
    using reference = T;
    using pointer = void;
    using difference_type = std::ptrdiff_t;

    T operator*() const { return detail::read_value<T>(*cells, row); }
    Iterator& operator++() { return ++row, *this; }
    Iterator operator++(int) { return {cells, row++}; }
    bool operator==(const Iterator&) const = default;

    const detail::Cells* cells = nullptr;
    std::size_t row = 0;
  };

  Rows(std::shared_ptr<const detail::Cells> cells, std::size_t size)
      : cells_(std::move(cells)), size_(size) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Throws kData for a NULL where T has no std::optional.
  T operator[](std::size_t row) const { return detail::read_value<T>(*cells_, row); }
  [[nodiscard]] Iterator begin() const { return {cells_.get(), 0}; }
  [[nodiscard]] Iterator end() const { return {cells_.get(), size_}; }

  /// A column of numbers in place. Throws kData if one is NULL.
  [[nodiscard]] std::span<const T> span() const&
    requires detail::Number<T>
  {
    for (std::size_t row = 0; cells_->validity != nullptr && row < size_; ++row) std::ignore = (*this)[row];
    return {static_cast<const T*>(cells_->values), size_};
  }
  void span() const&& = delete;

 private:
  std::shared_ptr<const detail::Cells> cells_;
  std::size_t size_;
};

/// Some thousand rows, column by column. Immutable and shared, so it is cheap to copy and thread-safe.
class JALDI_API Batch {
 public:
  struct Data;
  explicit Batch(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  /// Copies the rows. `names` are for columns that the type does not name.
  template <std::ranges::sized_range Range>
  static Batch of(const Range& rows, const Names& names = {}) {
    using T = std::ranges::range_value_t<Range>;
    return build(detail::shape_of<T>(), names, std::ranges::size(rows), [&](detail::Slots& slots) {
      std::size_t next = 0;
      for (const auto& row : rows) detail::Codec<T>::write(slots, next++, row);
    });
  }
  /// Takes over a struct array, with a field for each column, and its schema: both get released.
  static Batch from_arrow(ArrowArray* array, ArrowSchema* schema);

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::vector<Column> columns() const;

  /// A struct takes the columns that its fields name, a tuple takes all, and any other type the only one.
  /// Numbers widen as needed. Throws kType or kUnknownName if T does not fit.
  template <typename T>
  [[nodiscard]] Rows<T> rows() const {
    return {cells(detail::shape_of<T>()), size()};
  }
  template <typename T>
  [[nodiscard]] Rows<T> column(std::string_view name) const {
    return only(name).rows<T>();
  }

  /// The given rows, in the given order.
  [[nodiscard]] Batch take(std::span<const std::uint32_t> rows) const;

  /// As the jaldi command prints rows: a line each, with tabs between the values.
  [[nodiscard]] std::string text() const;
  /// One value of any type in that form, or nothing for NULL.
  [[nodiscard]] std::optional<std::string> text(std::size_t row, std::size_t column) const;
  /// As a struct array. The caller releases it, and the schema if it asks for one.
  void to_arrow(ArrowArray* array, ArrowSchema* schema = nullptr) const;

  [[nodiscard]] const Data& data() const { return *data_; }
  [[nodiscard]] std::shared_ptr<const detail::Cells> cells(const detail::Shape& shape) const;

 private:
  static Batch build(const detail::Shape& shape, const Names& names, std::size_t rows,
                     const std::function<void(detail::Slots&)>& fill);
  [[nodiscard]] Batch only(std::string_view name) const;

  std::shared_ptr<const Data> data_;
};

}  // namespace jaldi::api
