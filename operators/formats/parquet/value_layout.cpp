#include "operators/formats/parquet/value_layout.h"

#include <cstring>

#include "operators/formats/column_parts.h"
#include "operators/formats/damage.h"

namespace jaldi {
namespace {

template <typename T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Two's complement with the highest byte first; nothing if it needs more than 128 bits.
std::optional<Int128> from_big_endian(std::string_view bytes) {
  Int128 value = !bytes.empty() && static_cast<std::int8_t>(bytes[0]) < 0 ? -1 : 0;
  for (const char byte : bytes) {
    if (value >> 119 != value >> 127) return std::nullopt;
    value = value << 8 | static_cast<std::uint8_t>(byte);
  }
  return value;
}

/// The same for 1 to 16 bytes that are padded as a Buffer is.
Int128 from_padded_big_endian(const char* bytes, std::size_t width) {
  const UInt128 high = __builtin_bswap64(load<std::uint64_t>(bytes));
  return static_cast<Int128>(high << 64 | __builtin_bswap64(load<std::uint64_t>(bytes + 8))) >>
         (128 - 8 * width);
}

[[noreturn]] void throw_out_of_range(const Type& type) {
  throw Damage("it holds a value outside the range of " + type.to_string());
}

/// In 64 bits if all values allow it.
template <typename ValueAt>
Column fill_long_column(const Type& type, std::size_t count, ValueAt value_at) {
  bool fits = true;
  Column narrow = tabulate_column<std::int64_t>(type, count, {}, [&](std::size_t i) {
    const Int128 value = value_at(i);
    fits &= value == static_cast<std::int64_t>(value);
    return value;
  });
  if (fits) return narrow;
  if (type.storage() != Storage::kInt128) throw_out_of_range(type);
  return tabulate_column<Int128>(type, count, {}, value_at);
}

Column in_place(const Type& type, Buffer values, std::size_t count, std::size_t width) {
  if (reinterpret_cast<std::uintptr_t>(values.data()) % width != 0) {
    values = Buffer::copy_of(values.data(), count * width);
  }
  return Column::flat(type, count, {.values = std::move(values), .narrow = width < width_of(type.storage())});
}

Column from_int32(const ValueLayout& layout, Buffer values, std::size_t count) {
  const auto at = [bytes = values.data<char>()](std::size_t i) { return load<std::int32_t>(bytes + 4 * i); };
  switch (layout.type.storage()) {
    case Storage::kInt8: return tabulate_column<std::int8_t>(layout.type, count, {}, at);
    case Storage::kInt16: return tabulate_column<std::int16_t>(layout.type, count, {}, at);
    case Storage::kInt32: return in_place(layout.type, std::move(values), count, 4);
    default:
      const std::int64_t mask = layout.is_unsigned ? std::int64_t{UINT32_MAX} : -1;
      return tabulate_column<std::int64_t>(layout.type, count, {},
                                           [=](std::size_t i) { return at(i) & mask; });
  }
}

Column from_int64(const ValueLayout& layout, Buffer values, std::size_t count) {
  if (layout.is_unsigned) {
    return fill_long_column(layout.type, count, [bytes = values.data<char>()](std::size_t i) {
      return load<std::uint64_t>(bytes + 8 * i);
    });
  }
  if (layout.unit == 1) return in_place(layout.type, std::move(values), count, 8);
  return fill_long_column(layout.type, count,
                          [bytes = values.data<char>(), unit = layout.unit](std::size_t i) {
                            return Int128{load<std::int64_t>(bytes + 8 * i)} * unit;
                          });
}

Column from_int96(const Type& type, const char* bytes, std::size_t count) {
  return fill_long_column(type, count, [=](std::size_t i) {
    const std::int64_t day = std::int64_t{load<std::int32_t>(bytes + 12 * i + 8)} - kJulianDayOf1970;
    const Int128 nanos = Int128{day} * kNanosPerDay + load<std::int64_t>(bytes + 12 * i);
    // Spark counts microseconds in 64 bits, which wrap on their way to the file after the year 287,000.
    constexpr Int128 kSparkRange = (Int128{1} << 64) * 1000;
    return nanos < -kSparkRange / 2 ? nanos + kSparkRange : nanos;
  });
}

Column from_fixed_decimals(const Type& type, const char* bytes, std::size_t width, std::size_t count) {
  if (width > 8) {
    return fill_long_column(type, count,
                            [=](std::size_t i) { return from_padded_big_endian(bytes + i * width, width); });
  }
  return tabulate_column<std::int64_t>(type, count, {}, [=](std::size_t i) {
    return static_cast<std::int64_t>(__builtin_bswap64(load<std::uint64_t>(bytes + i * width))) >>
           (64 - 8 * width);
  });
}

Column from_byte_arrays(const Type& type, Buffer values, std::size_t count, const Buffer& page) {
  if (type.kind() != TypeKind::kDecimal) {
    return Column::flat(type, count, {.values = std::move(values), .string_data = {page}});
  }
  return fill_long_column(type, count, [&](std::size_t i) {
    const auto value = from_big_endian(values.data<StringRef>()[i].view());
    if (!value) throw_out_of_range(type);
    return *value;
  });
}

float from_half_float(const char* bytes) { return static_cast<float>(load<_Float16>(bytes)); }

Column from_fixed_bytes(const ValueLayout& layout, const Buffer& values, std::size_t count) {
  const char* bytes = values.data<char>();
  const std::size_t width = layout.width;
  if (layout.type.kind() == TypeKind::kFloat)
    return tabulate_column<float>(layout.type, count, {},
                                  [=](std::size_t i) { return from_half_float(bytes + 2 * i); });
  if (layout.type.kind() == TypeKind::kDecimal && width <= sizeof(Int128))
    return from_fixed_decimals(layout.type, bytes, width, count);
  Buffer strings = Buffer::of<StringRef>(count);
  for (std::size_t i = 0; i < count; ++i)
    strings.data<StringRef>()[i] = StringRef::from_padded(bytes + i * width, width);
  return from_byte_arrays(layout.type, std::move(strings), count, values);
}

}  // namespace

Column to_column(const ValueLayout& layout, Buffer values, std::size_t count, const Buffer& page) {
  if (layout.type.kind() == TypeKind::kVoid) return Column::constant(layout.type, Value(), count).flatten();
  switch (layout.physical) {
    case PhysicalType::kBoolean:
    case PhysicalType::kInt32: return from_int32(layout, std::move(values), count);
    case PhysicalType::kInt64: return from_int64(layout, std::move(values), count);
    case PhysicalType::kInt96: return from_int96(layout.type, values.data<char>(), count);
    case PhysicalType::kByteArray: return from_byte_arrays(layout.type, std::move(values), count, page);
    case PhysicalType::kFixedByteArray: return from_fixed_bytes(layout, values, count);
    default: return in_place(layout.type, std::move(values), count, layout.width);
  }
}

Value decode_bound(const ValueLayout& layout, std::string_view bytes) {
  if (layout.type.kind() == TypeKind::kVoid) return {};
  if (layout.physical == PhysicalType::kBoolean)
    return bytes.size() == 1 ? Value::boolean(bytes[0] != 0) : Value();
  if (layout.physical != PhysicalType::kByteArray && bytes.size() != layout.width) return {};
  switch (layout.physical) {
    case PhysicalType::kInt32:
      if (layout.is_unsigned) return Value::integer(load<std::uint32_t>(bytes.data()));
      return Value::integer(load<std::int32_t>(bytes.data()));
    case PhysicalType::kInt64:
      if (layout.is_unsigned) return Value::integer(load<std::uint64_t>(bytes.data()));
      return Value::integer(Int128{load<std::int64_t>(bytes.data())} * layout.unit);
    case PhysicalType::kFloat: return Value::floating(load<float>(bytes.data()));
    case PhysicalType::kDouble: return Value::floating(load<double>(bytes.data()));
    case PhysicalType::kInt96: return {};  // The format gives it no order.
    default:
      if (layout.type.kind() == TypeKind::kFloat) return Value::floating(from_half_float(bytes.data()));
      if (layout.type.kind() != TypeKind::kDecimal) return Value::string(std::string(bytes));
      const auto value = from_big_endian(bytes);
      return value ? Value::integer(*value) : Value();
  }
}

}  // namespace jaldi
