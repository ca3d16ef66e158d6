#include "runtime/columns/batch.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "runtime/columns/column_builder.h"
#include "runtime/columns/gather.h"

namespace jaldi {
namespace {

// What a column may hold beyond twice its need before compact() copies it.
constexpr std::size_t kToleratedWaste = 512;

template <typename Function>
Batch map_columns(const Batch& batch, std::size_t rows, Function function) {
  Batch result{.rows = rows};
  result.columns.reserve(batch.columns.size());
  for (const Column& column : batch.columns) result.columns.push_back(function(column));
  return result;
}

std::size_t needed_bytes(const Column& flat) {
  std::size_t bytes = flat.size() * width_of(flat.storage());
  if (flat.storage() == Storage::kString && !flat.parts().string_data.empty()) {
    for (const StringRef& text : std::span(flat.values<StringRef>(), flat.size())) {
      bytes += text.is_inline() ? 0 : text.size();
    }
  }
  return bytes;
}

std::weak_ordering compare_lists(const Column& left, RowId left_row, const Column& right, RowId right_row) {
  const ListRange first = left.values<ListRange>()[left_row];
  const ListRange second = right.values<ListRange>()[right_row];
  for (RowId i = 0; i < std::min(first.size, second.size); ++i) {
    const auto order = compare_rows(left.child(0), first.offset + i, right.child(0), second.offset + i);
    if (order != 0) return order;
  }
  return first.size <=> second.size;
}

std::vector<RowId> entries_by_key(const Column& maps, RowId row) {
  const ListRange range = maps.values<ListRange>()[row];
  const Column& entries = maps.child(0);
  std::vector<RowId> order(range.size);
  std::iota(order.begin(), order.end(), range.offset);
  std::ranges::sort(order, [&](RowId a, RowId b) { return compare_rows(entries, a, entries, b) < 0; });
  return order;
}

std::weak_ordering compare_maps(const Column& left, RowId left_row, const Column& right, RowId right_row) {
  const std::vector<RowId> first = entries_by_key(left, left_row), second = entries_by_key(right, right_row);
  return std::lexicographical_compare_three_way(
      first.begin(), first.end(), second.begin(), second.end(),
      [&](RowId a, RowId b) { return compare_rows(left.child(0), a, right.child(0), b); });
}

std::weak_ordering compare_structs(const Column& left, RowId left_row, const Column& right, RowId right_row) {
  for (std::size_t field = 0; field < left.parts().children.size(); ++field) {
    const auto order = compare_rows(left.child(field), left_row, right.child(field), right_row);
    if (order != 0) return order;
  }
  return std::weak_ordering::equivalent;
}

}  // namespace

std::vector<Type> types_of(std::span<const Column> columns) {
  std::vector<Type> types;
  for (const Column& column : columns) types.push_back(column.type());
  return types;
}

Column take(const Column& column, RowIds rows) {
  if (column.is_flat()) return gather(column, rows);
  if (column.encoding() == Encoding::kConstant) return Column::repeat(column, 0, rows.size());
  Buffer indices = Buffer::of<RowId>(rows.size());
  gather(column.indices(), rows, indices.data<RowId>());
  return Column::dictionary(column.base(), std::move(indices), rows.size());
}

Batch take(const Batch& batch, RowIds rows) {
  // The columns of a join's build side share their indices, and go on doing so.
  constexpr std::size_t kRemembered = 8;
  std::array<const RowId*, kRemembered> old_indices{};
  std::array<Buffer, kRemembered> new_indices;
  std::size_t seen = 0;
  return map_columns(batch, rows.size(), [&](const Column& column) {
    if (column.indices() == nullptr) return take(column, rows);
    const std::size_t twin = std::ranges::find(old_indices, column.indices()) - old_indices.begin();
    if (twin < kRemembered) return Column::dictionary(column.base(), new_indices[twin], rows.size());
    Column taken = take(column, rows);
    old_indices[seen % kRemembered] = column.indices();
    new_indices[seen++ % kRemembered] = taken.index_buffer();
    return taken;
  });
}

Column slice(const Column& column, std::size_t offset, std::size_t rows) {
  if (rows == column.size()) return column;
  if (column.encoding() == Encoding::kConstant) return Column::repeat(column, 0, rows);
  if (column.encoding() == Encoding::kDictionary) {
    return Column::dictionary(
        column.base(), column.index_buffer().slice(offset * sizeof(RowId), rows * sizeof(RowId)), rows);
  }
  FlatParts parts = column.parts();
  if (column.storage() == Storage::kStruct) {
    for (Column& field : parts.children) field = slice(field, offset, rows);
  } else {
    const std::size_t width = width_of(column.storage());
    parts.values = parts.values.slice(offset * width, rows * width);
  }
  if (const std::uint64_t* validity = column.validity()) {
    parts.validity =
        offset % 64 == 0
            ? parts.validity.slice(offset / 8, bitmap_words(rows) * 8)
            : make_bitmap_from(rows, [&](std::size_t i) { return test_bit(validity, offset + i); });
  }
  return Column::flat(column.type(), rows, std::move(parts));
}

Batch slice(const Batch& batch, std::size_t offset, std::size_t rows) {
  return map_columns(batch, rows, [&](const Column& column) { return slice(column, offset, rows); });
}

Column compact(const Column& column) {
  if (column.encoding() == Encoding::kConstant)
    return Column::repeat(compact(column.base()), 0, column.size());
  const std::size_t needed =
      column.is_flat() ? needed_bytes(column) : column.size() * width_of(column.storage());
  if (!column.lasting() && retained_bytes(column) <= 2 * needed + kToleratedWaste) return column;
  ColumnBuilder builder(column.type(), column.size());
  builder.append(column);
  return builder.build();
}

Batch compact(const Batch& batch) {
  return map_columns(batch, batch.rows, [](const Column& column) { return compact(column); });
}

std::size_t retained_bytes(const Column& column) {
  if (column.lasting()) return column.index_buffer().allocated_bytes();
  const FlatParts& parts = column.base().parts();
  std::size_t bytes = column.index_buffer().allocated_bytes() + parts.values.allocated_bytes() +
                      parts.validity.allocated_bytes();
  for (const Buffer& data : parts.string_data) bytes += data.allocated_bytes();
  for (const Column& child : parts.children) bytes += retained_bytes(child);
  return bytes;
}

std::size_t retained_bytes(const Batch& batch) {
  constexpr std::size_t kColumnOverhead = 256;
  std::size_t bytes = sizeof(Batch);
  for (const Column& column : batch.columns) bytes += retained_bytes(column) + kColumnOverhead;
  return bytes;
}

std::weak_ordering compare_rows(const Column& left, std::size_t left_row, const Column& right,
                                std::size_t right_row) {
  const bool left_null = left.is_null(left_row);
  const bool right_null = right.is_null(right_row);
  if (left_null || right_null) return right_null <=> left_null;
  const RowId first = left.base_row(left_row);
  const RowId second = right.base_row(right_row);
  if (left.type().kind() == TypeKind::kMap) return compare_maps(left.base(), first, right.base(), second);
  if (left.storage() == Storage::kList) return compare_lists(left.base(), first, right.base(), second);
  if (left.storage() == Storage::kStruct) return compare_structs(left.base(), first, right.base(), second);
  if (left.storage() != right.storage()) return left.value_at(left_row) <=> right.value_at(right_row);
  return visit_primitive(left.storage(), [&]<typename T>() {
    return compare_keys(left.base().values<T>()[first], right.base().values<T>()[second]);
  });
}

}  // namespace jaldi
