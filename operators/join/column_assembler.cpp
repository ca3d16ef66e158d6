#include "operators/join/column_assembler.h"

#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

template <typename T>
void scatter(const Column& column, const RowId* positions, T* target) {
  const T* values = column.values<T>();
  for (std::size_t row = 0, rows = column.size(); row < rows; ++row) target[positions[row]] = values[row];
}

}  // namespace

ColumnAssembler::ColumnAssembler(Type type, const ColumnExtent& extent, std::size_t rows, bool adds_null_row)
    : type_(std::move(type)),
      extent_(extent),
      storage_(type_.storage()),
      rows_(rows),
      size_(rows + (adds_null_row ? 1 : 0)) {
  parts_.narrow = storage_ == Storage::kInt128 && !extent.has_wide_values;
  if (parts_.narrow) storage_ = Storage::kInt64;
}

std::size_t ColumnAssembler::bytes() const {
  return fixed_width_bytes() + size_ / 8 + extent_.string_bytes + extent_.nested_bytes;
}

void ColumnAssembler::allocate(std::size_t chunks) {
  if (type_.is_nested()) return nested_.resize(chunks);
  parts_.values = Buffer::allocate(fixed_width_bytes());
  if (extent_.has_nulls || size_ > rows_) parts_.validity = make_bitmap(size_, true);
  // One block, so that taking rows from the column does not copy a long list of them.
  if (extent_.string_bytes > 0) parts_.string_data.push_back(Buffer::allocate(extent_.string_bytes));
  if (size_ > rows_) {
    std::memset(parts_.values.data() + rows_ * width_of(storage_), 0, width_of(storage_));
    clear_bit(parts_.validity.data<std::uint64_t>(), rows_);
  }
}

void ColumnAssembler::place(std::size_t chunk, const Column& values, const RowId* positions) {
  if (type_.is_nested()) {
    nested_[chunk] = {values, {positions, positions + values.size()}};
    return;
  }
  if (extent_.string_bytes > 0) {
    place_strings(values, positions);
  } else {
    const Column source = values.storage() == storage_ ? values : values.flatten();
    visit_width(storage_, [&]<typename T>() { scatter(source, positions, parts_.values.data<T>()); });
  }
  if (values.may_have_nulls()) place_nulls(values, positions);
}

void ColumnAssembler::place_strings(const Column& values, const RowId* positions) {
  const std::span texts(values.values<StringRef>(), values.size());
  char* next = parts_.string_data[0].data<char>() + string_bytes_used_.fetch_add(long_string_bytes(values));
  auto* target = parts_.values.data<StringRef>();
  for (const StringRef& text : texts) {
    StringRef& placed = target[*positions++];
    if (text.is_inline()) {
      placed = text;
    } else {
      std::memcpy(next, text.data(), text.size());
      placed = text.moved_to(next);
      next += text.size();
    }
  }
}

void ColumnAssembler::place_nulls(const Column& values, const RowId* positions) {
  auto* validity = parts_.validity.data<std::uint64_t>();
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (test_bit(values.validity(), row)) continue;
    std::atomic_ref(validity[positions[row] / 64])
        .fetch_and(~(std::uint64_t{1} << (positions[row] % 64)), std::memory_order_relaxed);
  }
}

Column ColumnAssembler::finish() {
  return type_.is_nested() ? gather_nested() : Column::flat(type_, size_, std::move(parts_));
}

Column ColumnAssembler::gather_nested() {
  ColumnBuilder arrived(type_, size_);
  std::vector<RowId> sources(size_, rows_);
  for (NestedChunk& chunk : nested_) {
    RowId source = arrived.size();
    for (const RowId position : chunk.positions) sources[position] = source++;
    arrived.append(chunk.values);
    chunk = {};
  }
  if (size_ > rows_) arrived.append_null();
  return take(arrived.build(), sources);
}

}  // namespace jaldi
