#include "operators/arrow/arrow_import.h"

#include <hwy/base.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <system_error>

#include "operators/expression/calendar.h"
#include "operators/expression/decimal.h"
#include "operators/formats/column_parts.h"
#include "runtime/columns/column_builder.h"
#include "runtime/columns/tabulate.h"

namespace jaldi {
namespace {

using Form = ArrowLayout::Form;

[[noreturn]] void reject(const std::string& cause) {
  throw Error(ErrorCode::kData, "an Arrow array is not valid: " + cause);
}

void require_struct(const ArrowLayout& layout) {
  if (layout.form == Form::kStructs) return;
  throw Error(ErrorCode::kType, "rows must come as an Arrow struct, not as " + layout.type.to_string());
}

bool has_dictionary(const ArrowLayout& layout) {
  return layout.is_dictionary || std::ranges::any_of(layout.children, has_dictionary);
}

/// Reads some rows of one array.
class ArraySlice {
 public:
  ArraySlice(const ArrowLayout& layout, const ArrowArray& array, std::size_t first, std::size_t rows)
      : layout_(layout), type_(layout.type), array_(array), first_(array.offset + first), rows_(rows) {
    if (array.offset < 0 || array.length < 0 || rows > std::size_t(array.length) ||
        first > array.length - rows)
      reject("it is shorter than its parent needs");
    if (rows > INT32_MAX)
      throw Error(ErrorCode::kLimit, "an Arrow array has too many elements for one batch");
    if (array.n_children != (layout.is_dictionary ? 0 : std::ssize(layout.children)))
      reject("it has other children than its type");
  }

  [[nodiscard]] Column column() const {
    if (rows_ == 0) return column_of(type_, {});
    if (layout_.is_dictionary) return dictionary();
    switch (layout_.form) {
      case Form::kNulls: return Column::constant(type_, Value(), rows_);
      case Form::kBits:
        return tabulate_column<std::int8_t>(
            type_, rows_, validity(),
            [&, bits = buffer<std::uint8_t>(1)](auto row) { return bit(bits, row); });
      case Form::kSigned:
      case Form::kUnsigned: return integers(type_);
      case Form::kFloating: return floats();
      case Form::kByteViews: return views();
      case Form::kFixedBytes: return strings(1, fixed_offsets());
      case Form::kBytes: return with_offsets([&](auto offset_at) { return strings(2, offset_at); });
      case Form::kFixedLists: return lists(fixed_offsets());
      case Form::kLists: return with_offsets([&](auto offset_at) { return lists(offset_at); });
      case Form::kStructs: return make_struct_column(type_, rows_, validity(), fields());
    }
    internal_error("an Arrow layout of no known form");
  }

  [[nodiscard]] Batch batch() const {
    require_struct(layout_);
    if (rows_ > 0 && validity()) reject("a whole row is NULL");
    return {fields(), rows_};
  }

 private:
  template <typename T>
  [[nodiscard]] const T* buffer(std::int64_t index) const {
    if (index >= array_.n_buffers || !array_.buffers[index]) reject("it lacks a buffer");
    return static_cast<const T*>(array_.buffers[index]);
  }

  /// The interface does not promise that buffers are aligned.
  template <typename T>
  [[nodiscard]] auto reader(std::int64_t index, std::size_t stride = sizeof(T)) const {
    return [bytes = buffer<char>(index) + first_ * stride, stride](std::size_t row) {
      T value;
      std::memcpy(&value, bytes + row * stride, sizeof value);
      return value;
    };
  }

  [[nodiscard]] bool bit(const std::uint8_t* bits, std::size_t row) const {
    return bits[(first_ + row) / 8] >> (first_ + row) % 8 & 1;
  }

  [[nodiscard]] Buffer validity() const {
    if (array_.null_count == 0 || (array_.null_count < 0 && array_.n_buffers > 0 && !array_.buffers[0]))
      return {};
    const auto* bits = buffer<std::uint8_t>(0);
    const Buffer bitmap = first_ % 8 == 0
                              ? Buffer::copy_of(bits + first_ / 8, (rows_ + 7) / 8)
                              : make_bitmap_from(rows_, [&](std::size_t row) { return bit(bits, row); });
    return count_set_bits(bitmap.data<std::uint64_t>(), rows_) == rows_ ? Buffer() : bitmap;
  }

  template <typename From>
  [[nodiscard]] Column integers_from(const Type& type) const {
    const auto value_at = reader<From>(1, layout_.size);
    const std::int64_t factor = layout_.factor;
    if (type.kind() == TypeKind::kDate && factor != 1) {
      return tabulate_column<std::int32_t>(type, rows_, validity(), [=](std::size_t row) {
        return floor_divide(static_cast<std::int64_t>(value_at(row)), factor);
      });
    }
    if (type.kind() == TypeKind::kDecimal) check_precision(value_at, type);
    if (type.storage() == Storage::kInt128 && (factor != 1 || !std::is_same_v<From, std::int64_t>)) {
      return narrowed_if_possible(tabulate_column<Int128>(
          type, rows_, validity(), [=](std::size_t row) { return Int128{value_at(row)} * factor; }));
    }
    switch (type.storage()) {
      case Storage::kInt8: return tabulate_column<std::int8_t>(type, rows_, validity(), value_at);
      case Storage::kInt16: return tabulate_column<std::int16_t>(type, rows_, validity(), value_at);
      case Storage::kInt32: return tabulate_column<std::int32_t>(type, rows_, validity(), value_at);
      default: return tabulate_column<std::int64_t>(type, rows_, validity(), value_at);
    }
  }

  void check_precision(const auto& value_at, const Type& type) const {
    for (std::size_t row = 0; row < rows_; ++row) {
      if (fits_precision(value_at(row), type.precision())) continue;
      if (array_.null_count == 0 || !array_.buffers[0] || bit(buffer<std::uint8_t>(0), row))
        reject("a value has too many digits for " + type.to_string());
    }
  }

  [[nodiscard]] Column integers(const Type& type) const {
    const bool is_signed = layout_.form == Form::kSigned;
    switch (layout_.size) {
      case 1: return is_signed ? integers_from<std::int8_t>(type) : integers_from<std::uint8_t>(type);
      case 2: return is_signed ? integers_from<std::int16_t>(type) : integers_from<std::uint16_t>(type);
      case 4: return is_signed ? integers_from<std::int32_t>(type) : integers_from<std::uint32_t>(type);
      case 8: return is_signed ? integers_from<std::int64_t>(type) : integers_from<std::uint64_t>(type);
      default: return integers_from<Int128>(type);
    }
  }

  [[nodiscard]] Column floats() const {
    if (layout_.size == 8) return tabulate_column<double>(type_, rows_, validity(), reader<double>(1));
    if (layout_.size == 4) return tabulate_column<float>(type_, rows_, validity(), reader<float>(1));
    return tabulate_column<float>(type_, rows_, validity(), [half_at = reader<hwy::float16_t>(1)](auto row) {
      return hwy::F32FromF16(half_at(row));
    });
  }

  [[nodiscard]] std::function<std::size_t(std::size_t)> fixed_offsets() const {
    return [first = first_, size = layout_.size](std::size_t row) { return (first + row) * size; };
  }

  /// Calls `convert` with a function from a row to its offset.
  template <typename Convert>
  [[nodiscard]] Column with_offsets(Convert convert) const {
    const auto checked = [&](auto offset_at) {
      bool falls = offset_at(0) < 0;
      for (std::size_t row = 0; row < rows_; ++row) falls |= offset_at(row + 1) < offset_at(row);
      if (falls) reject("its offsets do not ascend");
      return convert(offset_at);
    };
    return layout_.size == 4 ? checked(reader<std::int32_t>(1)) : checked(reader<std::int64_t>(1));
  }

  template <typename OffsetAt>
  [[nodiscard]] Column strings(std::int64_t index, OffsetAt offset_at) const {
    const std::size_t start = offset_at(0), size = offset_at(rows_) - start;
    if (size > INT32_MAX) throw Error(ErrorCode::kLimit, "an Arrow array has too much text for one batch");
    const Buffer text = Buffer::copy_of(size > 0 ? buffer<char>(index) + start : nullptr, size);
    const Buffer values = Buffer::of<StringRef>(rows_);
    auto* const out = values.data<StringRef>();
    const char* const bytes = text.data<char>();
    for (std::size_t row = 0, rows = rows_; row < rows; ++row)
      out[row] =
          StringRef::from_padded(bytes + (offset_at(row) - start), offset_at(row + 1) - offset_at(row));
    return Column::flat(type_, rows_, {.values = values, .validity = validity(), .string_data = {text}});
  }

  [[nodiscard]] Column views() const {
    struct View {
      std::int32_t size;
      std::array<char, 4> prefix;
      std::int32_t buffer;
      std::int32_t offset;
    };
    // After the validity and the views come the strings' buffers, and then the sizes of those.
    const std::int64_t text_buffers = array_.n_buffers - 3;
    const auto view_at = reader<View>(1);
    const Buffer valid = validity();
    const Buffer values = Buffer::zeroed(rows_ * sizeof(StringRef));
    StringArena arena;
    for (std::size_t row = 0; row < rows_; ++row) {
      if (valid && !test_bit(valid.data<std::uint64_t>(), row)) continue;
      const View view = view_at(row);
      const char* bytes = reinterpret_cast<const char*>(&view) + offsetof(View, prefix);
      if (static_cast<std::uint32_t>(view.size) > StringRef::kInlineSize) {
        if (view.size < 0 || view.offset < 0 || view.buffer < 0 || view.buffer >= text_buffers ||
            std::int64_t{view.offset} + view.size > buffer<std::int64_t>(text_buffers + 2)[view.buffer]) {
          reject("a string lies outside its buffer");
        }
        bytes = buffer<char>(2 + view.buffer) + view.offset;
      }
      values.data<StringRef>()[row] = arena.copy(std::string_view(bytes, view.size));
    }
    return Column::flat(type_, rows_, {.values = values, .validity = valid, .string_data = arena.blocks()});
  }

  template <typename OffsetAt>
  [[nodiscard]] Column lists(OffsetAt offset_at) const {
    const std::size_t start = offset_at(0);
    const Column elements =
        ArraySlice(layout_.children[0], *array_.children[0], start, offset_at(rows_) - start).column();
    if (type_.kind() == TypeKind::kMap && (elements.may_have_nulls() || elements.child(0).may_have_nulls()))
      reject("a map has a NULL key");
    const Buffer ranges = Buffer::of<ListRange>(rows_);
    for (std::size_t row = 0; row < rows_; ++row) {
      ranges.data<ListRange>()[row] = {static_cast<std::uint32_t>(offset_at(row) - start),
                                       static_cast<std::uint32_t>(offset_at(row + 1) - offset_at(row))};
    }
    return make_list_column(type_, rows_, ranges, validity(), elements);
  }

  [[nodiscard]] std::vector<Column> fields() const {
    std::vector<Column> columns;
    for (const ArrowLayout& field : layout_.children)
      columns.push_back(ArraySlice(field, *array_.children[columns.size()], first_, rows_).column());
    return columns;
  }

  [[nodiscard]] Column dictionary() const {
    if (!array_.dictionary) reject("it lacks its dictionary");
    const Column codes = integers(TypeKind::kBigInt);
    const Column entries = import_column(layout_.children[0], *array_.dictionary);
    const Buffer indices = Buffer::of<RowId>(rows_);
    for (std::size_t row = 0; row < rows_; ++row) {
      const auto code = static_cast<std::size_t>(codes.values<std::int64_t>()[row]);
      if (!codes.is_null(row) && code >= entries.size()) reject("a dictionary code is out of range");
      indices.data<RowId>()[row] = codes.is_null(row) ? entries.size() : code;
    }
    return Column::dictionary(codes.may_have_nulls() ? with_null_appended(entries) : entries, indices, rows_);
  }

  const ArrowLayout& layout_;
  const Type& type_;
  const ArrowArray& array_;
  /// In the buffers.
  std::size_t first_;
  std::size_t rows_;
};

}  // namespace

Column import_column(const ArrowLayout& layout, const ArrowArray& array) {
  return ArraySlice(layout, array, 0, array.length).column();
}

Batch import_batch(const ArrowLayout& layout, const ArrowArray& array) {
  return ArraySlice(layout, array, 0, array.length).batch();
}

ArrowStreamReader::ArrowStreamReader(ArrowHandle<ArrowArrayStream> stream) : stream_(std::move(stream)) {
  if (!stream_) throw Error(ErrorCode::kInvalid, "the Arrow stream has been released");
  ArrowHandle<ArrowSchema> schema;
  check(stream_->get_schema(stream_.get(), schema.get()));
  layout_ = ArrowLayout::of(*schema);
  require_struct(layout_);
}

void ArrowStreamReader::check(int status) {
  if (status == 0) return;
  const char* message = stream_->get_last_error(stream_.get());
  throw Error(ErrorCode::kData,
              "cannot read the Arrow data: " + (message ? message : std::generic_category().message(status)));
}

std::optional<Batch> ArrowStreamReader::next(std::size_t max_rows) {
  if (returned_rows_ == piece_.rows) {
    while (std::cmp_greater_equal(imported_rows_, array_->length)) {
      array_ = {};
      imported_rows_ = 0;
      if (stream_) check(stream_->get_next(stream_.get(), array_.get()));
      if (array_) continue;
      array_ = {};
      stream_ = {};
      return std::nullopt;
    }
    // Each piece would import a whole dictionary again.
    const std::size_t left = array_->length - imported_rows_;
    const std::size_t rows = has_dictionary(layout_) ? left : std::min(left, max_rows);
    piece_ = ArraySlice(layout_, *array_, std::exchange(imported_rows_, imported_rows_ + rows), rows).batch();
    returned_rows_ = 0;
  }
  const std::size_t rows = std::min(max_rows, piece_.rows - returned_rows_);
  return slice(piece_, std::exchange(returned_rows_, returned_rows_ + rows), rows);
}

}  // namespace jaldi
