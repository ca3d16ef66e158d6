#include "operators/join/build_rows.h"

namespace jaldi {
namespace {

template <typename T>
void measure_range(const Column& column, ColumnExtent& extent) {
  const T* values = column.values<T>();
  const std::uint64_t* validity = column.validity();
  std::size_t row = 0;
  while (row < column.size() && column.is_null(row)) ++row;
  if (row == column.size()) return;
  T min = values[row];
  T max = min;
  for (const std::size_t rows = column.size(); row < rows; ++row) {
    if (validity && !test_bit(validity, row)) continue;
    min = std::min(min, values[row]);
    max = std::max(max, values[row]);
  }
  extent.min = min;
  extent.max = max;
}

ColumnExtent measure(const Column& column) {
  ColumnExtent extent{.has_nulls = column.may_have_nulls(),
                      .has_wide_values = column.storage() == Storage::kInt128};
  if (column.type().is_nested()) extent.nested_bytes = retained_bytes(column);
  if (column.storage() == Storage::kString) extent.string_bytes = long_string_bytes(column);
  return extent;
}

}  // namespace

std::size_t long_string_bytes(const Column& column) {
  std::size_t bytes = 0;
  for (const StringRef& text : std::span(column.values<StringRef>(), column.size())) {
    bytes += text.is_inline() ? 0 : text.size();
  }
  return bytes;
}

BuildRows::BuildRows(const JoinSpec& spec, Batch chunk) : rows(chunk.rows) {
  for (const Column& column : chunk.columns) extents.push_back(measure(column));
  for (const JoinKey& key : spec.keys) {
    const Column& column = chunk.columns[key.build];
    if (!is_integer_storage(column.storage())) continue;
    visit_integer(column.storage(), [&]<typename T>() { measure_range<T>(column, extents[key.build]); });
  }
  bytes = retained_bytes(chunk);
  chunks.push_back(std::move(chunk));
}

void BuildRows::append(BuildRows other) {
  for (std::size_t column = 0; column < extents.size(); ++column) {
    ColumnExtent& extent = extents[column];
    const ColumnExtent& more = other.extents[column];
    extent.min = std::min(extent.min, more.min);
    extent.max = std::max(extent.max, more.max);
    extent.string_bytes += more.string_bytes;
    extent.nested_bytes += more.nested_bytes;
    extent.has_nulls |= more.has_nulls;
    extent.has_wide_values |= more.has_wide_values;
  }
  for (Batch& chunk : other.chunks) chunks.push_back(std::move(chunk));
  rows += other.rows;
  bytes += other.bytes;
}

}  // namespace jaldi
