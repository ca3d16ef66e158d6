#include "tools/api/rows/row_writer.h"

#include "runtime/columns/string_arena.h"
#include "runtime/text.h"

namespace jaldi {

using api::detail::Shape;

class RowWriter::ColumnSlots final : public api::detail::Slots {
 public:
  explicit ColumnSlots(Type type) : type_(std::move(type)), width_(width_of(type_.storage())) {
    if (type_.storage() == Storage::kList) add_member(type_.element());
    if (is_struct()) {
      for (const Field& field : type_.fields()) add_member(field.type);
    }
  }

  /// Keeps the rows that are there.
  void reserve(std::size_t rows) {
    if (rows <= capacity_) return;
    const std::size_t kept = std::exchange(capacity_, std::max(rows, 2 * capacity_));
    if (validity_) {
      const Buffer old = std::exchange(validity_, make_bitmap(capacity_, true));
      for (std::size_t row = 0; row < kept; ++row) {
        if (!test_bit(old.data<std::uint64_t>(), row)) clear_bit(validity_.data<std::uint64_t>(), row);
      }
    }
    if (is_struct()) {
      for (const auto& field : owned_members_) field->reserve(capacity_);
    } else {
      buffer_.grow(capacity_ * width_, kept * width_);
      values_ = buffer_.data();
    }
  }

  void set_null(std::size_t row) override {
    if (!validity_) validity_ = make_bitmap(capacity_, true);
    clear_bit(validity_.data<std::uint64_t>(), row);
    if (is_struct()) {
      for (const auto& field : owned_members_) field->set_null(row);
    } else {
      std::memset(buffer_.data() + row * width_, 0, width_);
    }
  }

  std::size_t set_list(std::size_t row, std::size_t size) override {
    const std::size_t first = std::exchange(elements_, elements_ + size);
    if (elements_ > UINT32_MAX) throw Error(ErrorCode::kLimit, "the arrays of one batch hold too much");
    set(row, ListRange{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(size)});
    owned_members_[0]->reserve(elements_);
    return first;
  }

  /// Leaves it empty.
  Column build(std::size_t rows) {
    reserve(1);
    FlatParts parts{std::exchange(buffer_, {}), std::exchange(validity_, {}), strings_.blocks()};
    if (!is_struct()) parts.values = parts.values.slice(0, rows * width_);
    for (const auto& member : owned_members_) {
      parts.children.push_back(member->build(is_struct() ? rows : elements_));
    }
    strings_ = {};
    capacity_ = elements_ = 0;
    const Column column = Column::flat(type_, rows, std::move(parts));
    if (type_.kind() == TypeKind::kDecimal) check_digits(column);
    return column;
  }

 private:
  [[nodiscard]] bool is_struct() const { return type_.storage() == Storage::kStruct; }

  void add_member(const Type& type) {
    members_.push_back(owned_members_.emplace_back(std::make_unique<ColumnSlots>(type)).get());
  }

  void set_long_text(std::size_t row, std::string_view text) override {
    if (text.size() > INT32_MAX) throw Error(ErrorCode::kLimit, "a string is longer than 2 GiB");
    set(row, strings_.copy(text));
  }

  void check_digits(const Column& decimals) const {
    const Int128 limit = kPowersOfTen[type_.precision()];
    const bool is_wide = type_.storage() == Storage::kInt128;
    for (std::size_t row = 0; row < decimals.size(); ++row) {
      const Int128 value = is_wide ? decimals.values<Int128>()[row] : decimals.values<std::int64_t>()[row];
      if (value <= -limit || value >= limit) {
        throw Error(ErrorCode::kData, "a value has too many digits for " + type_.to_string());
      }
    }
  }

  const Type type_;
  const std::size_t width_;
  std::size_t capacity_ = 0;
  std::size_t elements_ = 0;
  Buffer buffer_;
  Buffer validity_;
  StringArena strings_;
  std::vector<std::unique_ptr<ColumnSlots>> owned_members_;
};

RowWriter::RowWriter(const Shape& shape, const Schema& schema)
    : is_whole_row_(is_whole_row(shape)),
      root_(std::make_unique<ColumnSlots>(is_whole_row_ ? Type::structure(schema) : schema[0].type)) {}

RowWriter::~RowWriter() = default;

api::detail::Slots& RowWriter::start(std::size_t capacity) {
  root_->reserve(capacity);
  return *root_;
}

Batch RowWriter::finish(std::size_t rows) {
  const Column column = root_->build(rows);
  return {is_whole_row_ ? column.parts().children : std::vector{column}, rows};
}

Type type_of(const Shape& shape) {
  if (shape.kind == Shape::Kind::kValue) return parse_type(shape.type);
  if (shape.kind == Shape::Kind::kArray) return Type::array(type_of(shape.members[0]));
  if (shape.kind == Shape::Kind::kMap) {
    const std::vector<Shape>& entry = shape.members[0].members;
    if (entry[0].kind != Shape::Kind::kValue || entry[0].is_optional) {
      throw Error(ErrorCode::kType, "the keys of a map must be primitive, and cannot be NULL");
    }
    return Type::map(type_of(entry[0]), type_of(entry[1]));
  }
  Schema fields;
  for (const Shape& member : shape.members) {
    // Hive's struct() numbers its fields in the same way.
    const std::string numbered = "col" + std::to_string(fields.size() + 1);
    fields.push_back({member.name.empty() ? numbered : to_lower(member.name), type_of(member)});
  }
  return Type::structure(std::move(fields));
}

bool is_whole_row(const Shape& shape) { return shape.kind == Shape::Kind::kRecord && !shape.is_optional; }

Schema schema_of(const Shape& shape, std::span<const std::string> names) {
  const std::span<const Shape> columns =
      is_whole_row(shape) ? std::span(shape.members) : std::span(&shape, 1);
  if (!names.empty() && names.size() != columns.size()) {
    throw Error(ErrorCode::kInvalid, "there are " + std::to_string(names.size()) +
                                         " names for a C++ type of " + std::to_string(columns.size()) +
                                         " columns");
  }
  Schema schema;
  for (const Shape& column : columns) {
    const std::string name = names.empty() ? to_lower(column.name) : names[schema.size()];
    schema.push_back({name.empty() ? "_c" + std::to_string(schema.size()) : name, type_of(column)});
  }
  return schema;
}

}  // namespace jaldi
