#include <arrow/array/array_base.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/util/float16.h>

#include "operators/expression/calendar.h"
#include "operators/formats/column_parts.h"
#include "runtime/columns/column_builder.h"
#include "tools/arrow_module/arrow_bridge.h"

namespace jaldi {
namespace {

using ArrowType = arrow::Type;

Column convert(const arrow::ArrayData& data);

[[noreturn]] void refuse(const arrow::DataType& type, const std::string& reason) {
  throw Error(ErrorCode::kUnsupported, "the type " + type.ToString() + " is not supported: " + reason);
}

Type decimal_from_arrow(const arrow::DecimalType& type) {
  if (type.precision() > Type::kMaxPrecision) refuse(type, "Hive's decimals have at most 38 digits");
  if (type.scale() < 0 || type.scale() > type.precision()) refuse(type, "its scale is out of Hive's range");
  return Type::decimal(type.precision(), type.scale());
}

Type struct_from_arrow(const arrow::DataType& type) {
  Schema fields;
  for (const auto& field : type.fields()) fields.push_back({field->name(), from_arrow(*field->type())});
  return Type::structure(std::move(fields));
}

Type map_from_arrow(const arrow::DataType& type) {
  const arrow::DataType& entry = *type.field(0)->type();
  Type key = from_arrow(*entry.field(0)->type());
  if (key.is_nested()) refuse(type, "the keys of Hive's maps are primitive");
  return Type::map(std::move(key), from_arrow(*entry.field(1)->type()));
}

bool bit_at(const arrow::ArrayData& data, std::size_t buffer, std::size_t row) {
  const std::size_t bit = data.offset + row;
  return (data.buffers[buffer]->data()[bit / 8] >> (bit % 8)) & 1;
}

Buffer validity_of(const arrow::ArrayData& data) {
  if (data.GetNullCount() == 0) return {};
  return make_bitmap_from(data.length, [&](std::size_t row) { return bit_at(data, 0, row); });
}

template <typename From, typename To>
Column convert_numbers(const arrow::ArrayData& data, const Type& type, To factor = 1) {
  const From* values = data.GetValues<From>(1);
  return tabulate_column<To>(type, data.length, validity_of(data),
                             [&](std::size_t row) { return static_cast<To>(values[row]) * factor; });
}

Column convert_times(const arrow::ArrayData& data, const Type& type, arrow::TimeUnit::type unit) {
  const Int128 nanos_per_unit = kPowersOfTen[3 * (arrow::TimeUnit::NANO - unit)];
  return narrowed_if_possible(convert_numbers<std::int64_t>(data, type, nanos_per_unit));
}

Column convert_wide_decimals(const arrow::ArrayData& data, const Type& type) {
  const std::size_t width = data.type->byte_width();
  const auto* bytes = data.GetValues<std::uint8_t>(1, static_cast<std::int64_t>(data.offset * width));
  const auto value_at = [&](std::size_t row) {
    Int128 value = 0;
    std::memcpy(&value, bytes + row * width, sizeof value);
    return value;
  };
  if (type.storage() == Storage::kInt64) {
    return tabulate_column<std::int64_t>(type, data.length, validity_of(data), value_at);
  }
  return narrowed_if_possible(tabulate_column<Int128>(type, data.length, validity_of(data), value_at));
}

/// Row i is the bytes from offset_at(i) to offset_at(i + 1).
template <typename OffsetAt>
Column convert_strings(const arrow::ArrayData& data, const Type& type, const char* bytes,
                       OffsetAt offset_at) {
  const auto rows = static_cast<std::size_t>(data.length);
  const std::size_t first = offset_at(0);
  const Buffer text = Buffer::copy_of(bytes + first, offset_at(rows) - first);
  const Buffer values = Buffer::of<StringRef>(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    values.data<StringRef>()[row] = StringRef::from_padded(text.data<char>() + (offset_at(row) - first),
                                                           offset_at(row + 1) - offset_at(row));
  }
  return Column::flat(type, rows, {.values = values, .validity = validity_of(data), .string_data = {text}});
}

template <typename Offset>
auto stored_offsets(const arrow::ArrayData& data) {
  return [offsets = data.GetValues<Offset>(1)](std::size_t row) -> std::size_t { return offsets[row]; };
}

auto fixed_offsets(const arrow::ArrayData& data, std::size_t size) {
  return [first = data.offset, size](std::size_t row) -> std::size_t { return (first + row) * size; };
}

template <typename OffsetAt>
Column convert_lists(const arrow::ArrayData& data, const Type& type, OffsetAt offset_at) {
  const auto rows = static_cast<std::size_t>(data.length);
  const std::size_t first = offset_at(0);
  const Buffer ranges = Buffer::of<ListRange>(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    ranges.data<ListRange>()[row] = {static_cast<std::uint32_t>(offset_at(row) - first),
                                     static_cast<std::uint32_t>(offset_at(row + 1) - offset_at(row))};
  }
  Column elements = convert(*data.child_data[0]->Slice(first, offset_at(rows) - first));
  if (type.kind() == TypeKind::kMap) {
    // Writers name a map's key and value as they like.
    elements = make_struct_column(type.element(), elements.size(), {}, elements.parts().children);
  }
  return make_list_column(type, rows, ranges, validity_of(data), elements);
}

Column convert_struct(const arrow::ArrayData& data, const Type& type) {
  std::vector<Column> fields;
  for (const auto& child : data.child_data)
    fields.push_back(convert(*child->Slice(data.offset, data.length)));
  return make_struct_column(type, data.length, validity_of(data), std::move(fields));
}

Column convert_as(const arrow::ArrayData& data, std::shared_ptr<arrow::DataType> layout) {
  const auto copy = data.Copy();
  copy->type = std::move(layout);
  return convert(*copy);
}

Column convert_dictionary(const arrow::ArrayData& data, const arrow::DictionaryType& type) {
  const Column codes = convert_as(data, type.index_type());
  const Column entries = convert(*data.dictionary);
  ColumnBuilder base(entries.type());
  base.append(entries);
  if (codes.may_have_nulls()) base.append_null();
  const Buffer indices = Buffer::of<RowId>(codes.size());
  for (std::size_t row = 0; row < codes.size(); ++row) {
    const Value code = codes.value_at(row);
    if (!code.is_null() && static_cast<UInt128>(code.as_integer()) >= entries.size()) {
      throw Error(ErrorCode::kData, "a dictionary code is out of range");
    }
    indices.data<RowId>()[row] = code.is_null() ? entries.size() : code.as<RowId>();
  }
  return Column::dictionary(base.build(), indices, codes.size());
}

template <typename Derived>
const Derived& as(const arrow::DataType& type) {
  return static_cast<const Derived&>(type);
}

Column convert(const arrow::ArrayData& data) {
  const arrow::DataType& layout = *data.type;
  const Type type = from_arrow(layout);
  const auto rows = static_cast<std::size_t>(data.length);
  if (rows == 0) return column_of(type, {});
  switch (layout.id()) {
    case ArrowType::NA: return Column::constant(type, Value(), rows);
    case ArrowType::BOOL:
      return tabulate_column<std::int8_t>(type, rows, validity_of(data),
                                          [&](std::size_t row) { return bit_at(data, 1, row); });
    case ArrowType::INT8: return convert_numbers<std::int8_t, std::int8_t>(data, type);
    case ArrowType::UINT8: return convert_numbers<std::uint8_t, std::int16_t>(data, type);
    case ArrowType::INT16: return convert_numbers<std::int16_t, std::int16_t>(data, type);
    case ArrowType::UINT16: return convert_numbers<std::uint16_t, std::int32_t>(data, type);
    case ArrowType::INT32:
    case ArrowType::DATE32: return convert_numbers<std::int32_t, std::int32_t>(data, type);
    case ArrowType::UINT32: return convert_numbers<std::uint32_t, std::int64_t>(data, type);
    case ArrowType::DECIMAL32: return convert_numbers<std::int32_t, std::int64_t>(data, type);
    case ArrowType::INT64:
    case ArrowType::DECIMAL64: return convert_numbers<std::int64_t, std::int64_t>(data, type);
    case ArrowType::UINT64: return convert_numbers<std::uint64_t, Int128>(data, type);
    case ArrowType::DECIMAL128:
    case ArrowType::DECIMAL256: return convert_wide_decimals(data, type);
    case ArrowType::HALF_FLOAT:
      return tabulate_column<float>(type, rows, validity_of(data), [&](std::size_t row) {
        return arrow::util::Float16::FromBits(data.GetValues<std::uint16_t>(1)[row]).ToFloat();
      });
    case ArrowType::FLOAT: return convert_numbers<float, float>(data, type);
    case ArrowType::DOUBLE: return convert_numbers<double, double>(data, type);
    case ArrowType::DATE64:
      return tabulate_column<std::int32_t>(type, rows, validity_of(data), [&](std::size_t row) {
        return floor_divide(data.GetValues<std::int64_t>(1)[row], kNanosPerDay / 1'000'000);
      });
    case ArrowType::TIMESTAMP: return convert_times(data, type, as<arrow::TimestampType>(layout).unit());
    case ArrowType::DURATION: return convert_times(data, type, as<arrow::DurationType>(layout).unit());
    case ArrowType::STRING:
    case ArrowType::BINARY:
      return convert_strings(data, type, data.GetValues<char>(2, 0), stored_offsets<std::int32_t>(data));
    case ArrowType::LARGE_STRING:
    case ArrowType::LARGE_BINARY:
      return convert_strings(data, type, data.GetValues<char>(2, 0), stored_offsets<std::int64_t>(data));
    case ArrowType::FIXED_SIZE_BINARY:
      return convert_strings(data, type, data.GetValues<char>(1, 0),
                             fixed_offsets(data, layout.byte_width()));
    case ArrowType::LIST:
    case ArrowType::MAP: return convert_lists(data, type, stored_offsets<std::int32_t>(data));
    case ArrowType::LARGE_LIST: return convert_lists(data, type, stored_offsets<std::int64_t>(data));
    case ArrowType::FIXED_SIZE_LIST:
      return convert_lists(data, type, fixed_offsets(data, as<arrow::FixedSizeListType>(layout).list_size()));
    case ArrowType::STRUCT: return convert_struct(data, type);
    case ArrowType::DICTIONARY: return convert_dictionary(data, as<arrow::DictionaryType>(layout));
    case ArrowType::EXTENSION: return convert_as(data, as<arrow::ExtensionType>(layout).storage_type());
    default: internal_error("an Arrow type that has no conversion");
  }
}

}  // namespace

Type from_arrow(const arrow::DataType& type) {
  switch (type.id()) {
    case ArrowType::NA: return TypeKind::kVoid;
    case ArrowType::BOOL: return TypeKind::kBoolean;
    case ArrowType::INT8: return TypeKind::kTinyInt;
    case ArrowType::UINT8:
    case ArrowType::INT16: return TypeKind::kSmallInt;
    case ArrowType::UINT16:
    case ArrowType::INT32: return TypeKind::kInt;
    case ArrowType::UINT32:
    case ArrowType::INT64: return TypeKind::kBigInt;
    case ArrowType::UINT64: return Type::decimal(20, 0);
    case ArrowType::HALF_FLOAT:
    case ArrowType::FLOAT: return TypeKind::kFloat;
    case ArrowType::DOUBLE: return TypeKind::kDouble;
    case ArrowType::DECIMAL32:
    case ArrowType::DECIMAL64:
    case ArrowType::DECIMAL128:
    case ArrowType::DECIMAL256: return decimal_from_arrow(as<arrow::DecimalType>(type));
    case ArrowType::STRING:
    case ArrowType::LARGE_STRING: return TypeKind::kString;
    case ArrowType::BINARY:
    case ArrowType::LARGE_BINARY:
    case ArrowType::FIXED_SIZE_BINARY: return TypeKind::kBinary;
    case ArrowType::DATE32:
    case ArrowType::DATE64: return TypeKind::kDate;
    case ArrowType::TIMESTAMP:
      return as<arrow::TimestampType>(type).timezone().empty() ? TypeKind::kTimestamp
                                                               : TypeKind::kTimestampLocalTz;
    case ArrowType::DURATION: return TypeKind::kIntervalDayTime;
    case ArrowType::LIST:
    case ArrowType::LARGE_LIST:
    case ArrowType::FIXED_SIZE_LIST: return Type::array(from_arrow(*type.field(0)->type()));
    case ArrowType::MAP: return map_from_arrow(type);
    case ArrowType::STRUCT: return struct_from_arrow(type);
    case ArrowType::DICTIONARY: return from_arrow(*as<arrow::DictionaryType>(type).value_type());
    case ArrowType::EXTENSION: return from_arrow(*as<arrow::ExtensionType>(type).storage_type());
    case ArrowType::TIME32:
    case ArrowType::TIME64: refuse(type, "Hive has no type for a time of day");
    default: refuse(type, "Hive has no such type");
  }
}

Column from_arrow(const arrow::Array& array) { return convert(*array.data()); }

void throw_if_failed(const arrow::Status& status, std::string_view context) {
  if (status.ok()) return;
  ErrorCode code = ErrorCode::kData;
  if (status.IsNotImplemented()) code = ErrorCode::kUnsupported;
  if (status.IsOutOfMemory()) code = ErrorCode::kOutOfMemory;
  throw Error(code, std::string(context) + ": " + status.message());
}

}  // namespace jaldi
