#include "runtime/columns/column_builder.h"

#include <utility>

#include "runtime/columns/gather.h"
#include "runtime/columns/validity.h"

namespace jaldi {
namespace {

/// A copy of a fixed size takes no call, and both sides are padded as Buffers are.
void copy_padded(const char* from, std::size_t size, char* to) {
  constexpr std::size_t kUsualBytes = 48;
  if (size <= kUsualBytes) {
    std::memcpy(to, from, kUsualBytes);
  } else {
    std::memcpy(to, from, size);
  }
}

}  // namespace

ColumnBuilder::ColumnBuilder(Type type, std::size_t capacity)
    : type_(std::move(type)), narrow_(type_.storage() == Storage::kInt128), first_capacity_(capacity) {
  if (!type_.is_nested()) return;
  for (const Field& field : type_.fields()) children_.emplace_back(field.type, capacity);
}

void ColumnBuilder::append(const Column& source) {
  if (source.encoding() == Encoding::kConstant) {
    append_flat(source.base(), std::vector<RowId>(source.size(), 0).data(), source.size());
  } else {
    append_flat(source.base(), source.indices(), source.size());
  }
}

void ColumnBuilder::append(const Column& source, RowIds rows) {
  if (source.is_flat()) {
    append_flat(source, rows.data(), rows.size());
  } else {
    append(take(source, rows));
  }
}

void ColumnBuilder::append_flat(const Column& flat, const RowId* rows, std::size_t count) {
  if (count == 0) return;
  if (narrow_ && !flat.parts().narrow) widen();
  make_room(count);
  if (const Buffer validity = rows ? gather_validity(flat, {rows, count}) : flat.parts().validity) {
    for_each_bit<false>(validity.data<std::uint64_t>(), count, [&](std::size_t row) {
      track_nulls();
      clear_bit(validity_.data<std::uint64_t>(), size_ + row);
    });
  }
  append_values(flat, rows, count);
  if (storage() == Storage::kString) {
    own_strings(count);
  } else if (storage() == Storage::kList) {
    own_elements(flat.child(0), count);
  } else {
    for (std::size_t field = 0; field < children_.size(); ++field) {
      children_[field].append_flat(flat.child(field), rows, count);
    }
  }
  size_ += count;
}

void ColumnBuilder::append_values(const Column& flat, const RowId* rows, std::size_t count) {
  if (flat.storage() != storage()) {
    const auto* narrow = flat.values<std::int64_t>();
    for (std::size_t i = 0; i < count; ++i) values_.data<Int128>()[size_ + i] = narrow[rows ? rows[i] : i];
    return;
  }
  visit_width(storage(), [&]<typename T>() {
    if (rows) {
      gather(flat.values<T>(), {rows, count}, values_.data<T>() + size_);
    } else {
      std::memcpy(values_.data<T>() + size_, flat.values<T>(), count * sizeof(T));
    }
  });
}

void ColumnBuilder::own_strings(std::size_t count) {
  const std::span strings(values_.data<StringRef>() + size_, count);
  std::size_t bytes = 0;
  for (const StringRef& text : strings) bytes += text.is_inline() ? 0 : text.size();
  if (bytes == 0) return;
  char* next = strings_.allocate(bytes);
  // Sorted or dealt rows point all over the memory that they came from.
  constexpr std::size_t kRowsAhead = 16;
  for (std::size_t row = 0; row < count; ++row) {
    const StringRef& later = strings[std::min(row + kRowsAhead, count - 1)];
    __builtin_prefetch(later.is_inline() ? next : later.data());
    StringRef& text = strings[row];
    if (text.is_inline()) continue;
    const std::uint32_t size = text.size();
    copy_padded(text.data(), size, next);
    text = text.moved_to(next);
    next += size;
  }
}

void ColumnBuilder::own_elements(const Column& elements, std::size_t count) {
  std::vector<RowId> rows;
  for (std::size_t row = size_; row < size_ + count; ++row) {
    ListRange& range = values_.data<ListRange>()[row];
    const bool is_null = validity_ && !test_bit(validity_.data<std::uint64_t>(), row);
    const ListRange source = is_null ? ListRange{} : range;
    range = {static_cast<RowId>(children_[0].size() + rows.size()), source.size};
    for (RowId i = 0; i < source.size; ++i) rows.push_back(source.offset + i);
  }
  children_[0].append_flat(elements, rows.data(), rows.size());
}

void ColumnBuilder::append_value(const Value& value) {
  if (narrow_ && !value.is_null() && value.as_integer() != value.as<std::int64_t>()) widen();
  make_room(1);
  if (value.is_null()) {
    track_nulls();
    clear_bit(validity_.data<std::uint64_t>(), size_);
    visit_width(storage(), [&]<typename T>() { values_.data<T>()[size_] = 0; });
    if (storage() == Storage::kStruct) std::ranges::for_each(children_, &ColumnBuilder::append_null);
  } else if (storage() == Storage::kStruct) {
    for (std::size_t field = 0; field < children_.size(); ++field) {
      children_[field].append_value(value.as_list().at(field));
    }
  } else if (storage() == Storage::kList) {
    values_.data<ListRange>()[size_] = {static_cast<RowId>(children_[0].size()),
                                        static_cast<RowId>(value.as_list().size())};
    for (const Value& element : value.as_list()) children_[0].append_value(element);
  } else {
    visit_primitive(storage(), [&]<typename T>() { values_.data<T>()[size_] = value.as<T>(); });
    if (storage() == Storage::kString) values_.data<StringRef>()[size_] = strings_.copy(value.as_string());
  }
  ++size_;
}

void ColumnBuilder::make_room(std::size_t more) {
  if (size_ + more <= capacity_) return;
  if (size_ + more > UINT32_MAX)
    throw Error(ErrorCode::kLimit, "one column cannot hold over 4,294,967,295 values");
  const std::size_t width = width_of(storage());
  capacity_ = std::max({size_ + more, 2 * capacity_, first_capacity_});
  values_.grow(capacity_ * width, size_ * width);
  if (validity_) {
    const Buffer old = std::exchange(validity_, make_bitmap(capacity_, true));
    std::memcpy(validity_.data(), old.data(), old.size());
  }
}

// Bits past the last row are kept set, so that appending a valid row needs no work.
void ColumnBuilder::track_nulls() {
  if (!validity_) validity_ = make_bitmap(capacity_, true);
}

void ColumnBuilder::widen() {
  narrow_ = false;
  if (!values_) return;
  const Buffer old = std::exchange(values_, Buffer::of<Int128>(capacity_));
  std::copy_n(old.data<std::int64_t>(), size_, values_.data<Int128>());
}

std::size_t ColumnBuilder::allocated_bytes() const {
  std::size_t bytes = values_.size() + validity_.size() + strings_.allocated_bytes();
  for (const ColumnBuilder& child : children_) bytes += child.allocated_bytes();
  return bytes;
}

Column ColumnBuilder::build() {
  if (!values_) values_ = Buffer::allocate(0);
  FlatParts parts{.values = std::exchange(values_, {}),
                  .validity = std::exchange(validity_, {}),
                  .string_data = std::exchange(strings_, {}).blocks(),
                  .narrow = std::exchange(narrow_, type_.storage() == Storage::kInt128)};
  for (ColumnBuilder& child : children_) parts.children.push_back(child.build().flatten());
  capacity_ = 0;
  return Column::flat(type_, std::exchange(size_, 0), std::move(parts));
}

void BatchBuilder::adopt_types(const Batch& source) {
  if (!columns_.empty()) return;
  columns_.reserve(source.columns.size());
  for (const Column& column : source.columns) columns_.emplace_back(column.type(), capacity_);
}

void BatchBuilder::append(const Batch& source) {
  adopt_types(source);
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].append(source.columns[i]);
  rows_ += source.rows;
}

void BatchBuilder::append(const Batch& source, RowIds rows) {
  adopt_types(source);
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].append(source.columns[i], rows);
  rows_ += rows.size();
}

std::size_t BatchBuilder::allocated_bytes() const {
  std::size_t bytes = 0;
  for (const ColumnBuilder& column : columns_) bytes += column.allocated_bytes();
  return bytes;
}

Batch BatchBuilder::build() {
  Batch batch{.rows = std::exchange(rows_, 0)};
  batch.columns.reserve(columns_.size());
  for (ColumnBuilder& column : columns_) batch.columns.push_back(column.build());
  return batch;
}

Column column_of(const Type& type, std::span<const Value> values) {
  ColumnBuilder builder(type, values.size());
  for (const Value& value : values) builder.append_value(value);
  return builder.build().flatten();
}

}  // namespace jaldi
