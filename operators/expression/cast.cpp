#include "operators/expression/cast.h"

#include <charconv>

#include "operators/expression/calendar.h"
#include "operators/expression/coercion.h"
#include "operators/expression/plain_values.h"
#include "operators/expression/row_kernel.h"
#include "operators/expression/simd_kernels.h"
#include "operators/expression/text_parsing.h"
#include "operators/expression/text_printing.h"
#include "operators/expression/value_text.h"
#include "runtime/columns/tabulate.h"
#include "runtime/text.h"
#include "runtime/types/time_zone.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

using enum TypeKind;

template <typename Lambda>
Column convert(const Column& column, const Type& type, const Lambda& lambda) {
  return map_rows({{&column, 1}, type, column.size()}, lambda);
}

template <typename T>
Column retype_values(const Column& column, const Type& type, auto convert_value) {
  using To = decltype(convert_value(T()));
  Buffer values = Buffer::of<To>(column.size());
  std::transform(column.values<T>(), column.values<T>() + column.size(), values.data<To>(), convert_value);
  return Column::flat(type, column.size(),
                      {.values = values, .validity = column.parts().validity, .narrow = true});
}

/// As static_cast converts.
template <typename From, typename To>
Column retype(const Column& column, const Type& type) {
  return retype_values<From>(column, type, [](From value) { return static_cast<To>(value); });
}

Column integer_to_bigint(const Column& column) {
  switch (column.storage()) {
    case Storage::kInt8: return retype<std::int8_t, std::int64_t>(column, kBigInt);
    case Storage::kInt16: return retype<std::int16_t, std::int64_t>(column, kBigInt);
    case Storage::kInt32: return retype<std::int32_t, std::int64_t>(column, kBigInt);
    default: return column;
  }
}

Column from_bigint(const Column& column, const Type& type) {
  switch (type.kind()) {
    case kBoolean: return retype<std::int64_t, bool>(column, type);
    case kTinyInt: return retype<std::int64_t, std::int8_t>(column, type);
    case kSmallInt: return retype<std::int64_t, std::int16_t>(column, type);
    case kInt: return retype<std::int64_t, std::int32_t>(column, type);
    case kFloat: return retype<std::int64_t, float>(column, type);
    case kDouble: return retype<std::int64_t, double>(column, type);
    default: return column;
  }
}

/// Reads BIGINTs for an integer type, and makes NULL those that it cannot hold.
template <typename Parameter, typename Read>
Column to_checked_integer(const Column& column, const Type& type, Read read) {
  const Int128 limit = Int128{1} << (8 * width_of(type.storage()) - 1);
  return from_bigint(convert(column, kBigInt,
                             [=](Parameter value) -> std::optional<std::int64_t> {
                               const std::optional<Int128> whole = read(value);
                               if (!whole || *whole < -limit || *whole >= limit) return std::nullopt;
                               return *whole;
                             }),
                     type);
}

Column rescale_decimals(const Column& column, const Type& type) {
  const Type& from = column.type();
  const int added = type.scale() - from.scale();
  const bool always_fits = added >= 0 && type.precision() >= from.precision() + added;
  if (always_fits && added == 0) return column.with_type(type);
  if (added >= 0 && added <= Type::kMaxInt64Precision && column.storage() == Storage::kInt64) {
    const Buffer values = Buffer::of<std::int64_t>(column.size());
    const auto factor = static_cast<std::int64_t>(kPowersOfTen[added]);
    const Int128 bound =
        Int128{simd::add_scaled(column, factor, column, 0, values.data<std::int64_t>()).left} * factor;
    if (fits_int64(bound) && (always_fits || fits_precision(bound, type.precision()))) {
      return Column::flat(type, column.size(),
                          {.values = values, .validity = column.parts().validity, .narrow = true});
    }
  }
  const bool has_room = type.precision() - type.scale() > from.precision() - from.scale();
  if (added < 0 && added >= -Type::kMaxInt64Precision && has_room && column.storage() == Storage::kInt64) {
    const auto unit = static_cast<std::int64_t>(kPowersOfTen[-added]);
    return tabulate_column<std::int64_t>(type, column.size(), column.parts().validity, [&](std::size_t row) {
      return divide_half_up(column.values<std::int64_t>()[row], unit);
    });
  }
  return convert(column, type, [&](Decimal value) {
    return within_precision(rescale(value.unscaled, value.scale, type.scale()), type.precision());
  });
}

/// All digits are written before any is read, since a load of freshly stored bytes stalls.
template <typename T>
void print_integers(const Column& flat, StringArena& arena, StringRef* out) {
  constexpr std::size_t kRoom = 20;
  const std::size_t rows = flat.size();
  const T* values = flat.values<T>();
  std::vector<std::uint8_t> sizes(rows);
  const Buffer digits = Buffer::of<char>(rows * kRoom);
  char* const start = digits.data<char>();
  for (std::size_t row = 0; row < rows; ++row) {
    char* const place = start + row * kRoom;
    sizes[row] = std::to_chars(place, place + kRoom, values[row]).ptr - place;
  }
  for (std::size_t row = 0; row < rows; ++row)
    out[row] = arena.copy(StringRef::from_padded(start + row * kRoom, sizes[row]));
}

Column to_string_column(const Column& column) {
  StringArena arena;
  const Buffer values = Buffer::of<StringRef>(column.size());
  if (column.type() == kInt) {
    print_integers<std::int32_t>(column, arena, values.data<StringRef>());
  } else if (column.type() == kBigInt) {
    print_integers<std::int64_t>(column, arena, values.data<StringRef>());
  } else {
    std::string text;
    for (std::size_t row = 0; row < column.size(); ++row) {
      text.clear();
      if (!column.is_null(row)) append_cast_text(column, row, text);
      values.data<StringRef>()[row] = arena.copy(text);
    }
  }
  return Column::flat(kString, column.size(),
                      {.values = values, .validity = column.parts().validity, .string_data = arena.blocks()});
}

bool text_to_boolean(std::string_view text) {
  return std::ranges::none_of(std::array{"", "0", "no", "off", "false"},
                              [&](std::string_view word) { return equals_ignoring_case(text, word); });
}

Column parse_strings(const Column& flat, const Type& type) {
  const auto text_at = [texts = flat.values<StringRef>(), validity = flat.validity()](std::size_t row) {
    return std::string_view(texts[row].data(), validity && !test_bit(validity, row) ? 0 : texts[row].size());
  };
  if (type.kind() != kTimestamp) {
    return parse_texts(flat.size(), type, {}, text_at, [&](std::size_t row) {
      return parse_value(type.is_integer() ? trim(text_at(row)) : text_at(row), type);
    });
  }
  return parse_texts(
      flat.size(), type, {}, [text_at](std::size_t row) { return without_utc_mark(text_at(row)); },
      [&](std::size_t row) { return value_or_null(parse_timestamp_leniently(text_at(row))); });
}

Column from_text(const Column& column, const Type& type) {
  using Text = std::string_view;
  switch (type.kind()) {
    case kString: return column.with_type(type);
    case kBinary:
      if (column.type().kind() != kChar) return column.with_type(type);
      return convert(column, type, [&](TextBuffer out, Text text) {
        append_char(text, column.type().length(), out);
        return NewText{out};
      });
    case kVarchar:
    case kChar:
      return convert(column, type, [&](Text text) {
        text = first_characters(text, type.length());
        return type.kind() == kChar ? without_trailing_spaces(text) : text;
      });
    case kBoolean: return convert(column, type, [](Text text) { return text_to_boolean(text); });
    case kTimestampLocalTz:
      return convert(column, type, [zone = zone_of(type)](Text text) { return parse_instant(text, zone); });
    default: return parse_strings(column, type);
  }
}

/// The digits that it prints with round as the number itself does, unless it is next to a tie.
Column doubles_to_decimal(const Column& column, const Type& type) {
  constexpr double kDoubt = 0x1p-50;
  const auto unit = static_cast<double>(kPowersOfTen[type.scale()]);
  return convert(column, type, [&](double value) -> std::optional<Int128> {
    const double scaled = value * unit, nearest = std::nearbyint(scaled);
    if (0.5 - std::abs(scaled - nearest) > std::abs(scaled) * kDoubt)
      return within_precision(static_cast<std::int64_t>(nearest), type.precision());
    std::string digits;
    append_double(value, digits);
    return parse_decimal(digits, type.precision(), type.scale());
  });
}

Column from_floating(const Column& column, const Type& type) {
  // Hive takes the digits that the number prints with.
  if (type.kind() == kDecimal)
    return column.type() == kDouble ? doubles_to_decimal(column, type)
                                    : from_text(to_string_column(column), type);
  const Column doubles = column.type().kind() == kFloat ? retype<float, double>(column, kDouble) : column;
  switch (type.kind()) {
    case kBoolean: return retype<double, bool>(doubles, type);
    case kFloat: return retype<double, float>(doubles, type);
    case kDouble: return doubles;
    case kBigInt: return retype_values<double>(doubles, type, saturate<std::int64_t>);
    default: return cast_column(retype_values<double>(doubles, kInt, saturate<std::int32_t>), type);
  }
}

Column decimals_to_double(const Column& column) {
  // Up to 15 digits, both numbers are exact as doubles and so their quotient is correctly rounded.
  constexpr int kExactDigits = 15;
  if (column.type().precision() > kExactDigits) {
    return convert(column, kDouble, [](Decimal value) { return decimal_to_double(value); });
  }
  const auto unit = static_cast<double>(kPowersOfTen[column.type().scale()]);
  return retype_values<std::int64_t>(column, kDouble,
                                     [=](std::int64_t value) { return static_cast<double>(value) / unit; });
}

Column from_decimal(const Column& column, const Type& type) {
  switch (type.kind()) {
    case kBoolean: return convert(column, type, [](Decimal value) { return value.unscaled != 0; });
    case kDecimal: return rescale_decimals(column, type);
    case kFloat: return from_text(to_string_column(column), type);
    case kDouble: return decimals_to_double(column);
    default:
      return to_checked_integer<Decimal>(column, type, [](Decimal value) {
        const Int128 unit = kPowersOfTen[value.scale];
        if (!fits_int64(value.unscaled) || !fits_int64(unit)) return value.unscaled / unit;
        return Int128{static_cast<std::int64_t>(value.unscaled) / static_cast<std::int64_t>(unit)};
      });
  }
}

Column from_integer(const Column& column, const Type& type) {
  const Column bigints = integer_to_bigint(column);
  if (type.kind() != kDecimal) return from_bigint(bigints, type);
  const Type digits = as_decimal(column.type().kind() == kBoolean ? kTinyInt : column.type());
  return rescale_decimals(bigints.with_type(digits), type);
}

Column from_nested(const Column& column, const Type& type) {
  FlatParts parts = column.parts();
  for (std::size_t i = 0; i < parts.children.size(); ++i) {
    const Type& member = type.kind() == kStruct ? type.fields()[i].type : type.element();
    parts.children[i] = cast_column(parts.children[i], member).flatten();
  }
  return Column::flat(type, column.size(), std::move(parts));
}

/// A TIMESTAMP as the seconds since 1970 that it would be in UTC.
Type seconds_type() { return Type::decimal(Type::kMaxPrecision, 9); }

/// As in Hive, an integer counts milliseconds, and any other number seconds.
Column number_to_timestamp(const Column& column) {
  constexpr int kLongestTime = 22;
  const Type& from = column.type();
  const Column seconds = from.is_floating() ? cast_column(column, kDouble)
                         : from.kind() == kDecimal
                             ? column
                             : integer_to_bigint(column).with_type(Type::decimal(19, 3));
  const Column exact =
      from.is_floating() ? cast_column(seconds, Type::decimal(Type::kMaxPrecision, 24)) : seconds;
  return convert(exact, kTimestamp, [](Decimal value) {
    if (value.scale > 9) value = {value.unscaled / kPowersOfTen[value.scale - 9], 9};
    return within_precision(rescale(value.unscaled, value.scale, 9), kLongestTime);
  });
}

Column from_timestamp(const Column& column, const Type& type) {
  if (type.kind() == kDate)
    return convert(column, type, [](Timestamp time) { return split_timestamp(time.nanos).days; });
  if (type.kind() == kTimestampLocalTz)
    return convert(column, type, [zone = zone_of(type)](Timestamp time) { return zone.to_utc(time.nanos); });
  if (!type.is_integer()) return cast_column(column.with_type(seconds_type()), type);
  return to_checked_integer<Timestamp>(column, type,
                                       [](Timestamp time) { return whole_seconds(time.nanos); });
}

/// By way of TIMESTAMP.
Column from_date_or_instant(const Column& column, const Type& type) {
  if (type.kind() == kTimestampLocalTz && column.type().kind() == kTimestampLocalTz)
    return column.with_type(type);
  if (!is_date_or_time(type)) return Column::constant(type, Value(), column.size());
  const auto to_local = [&] {
    return convert(column, kTimestamp,
                   [zone = zone_of(column.type())](Timestamp time) { return zone.to_local(time.nanos); });
  };
  return cast_column(column.type().kind() == kDate
                         ? convert(column, kTimestamp, [](Date date) { return midnight_of(date.days); })
                         : to_local(),
                     type);
}

bool is_number_like(const Type& type) { return type.kind() == kBoolean || type.is_numeric(); }

bool is_castable(const Type& from, const Type& to) {
  if (from == to || from.kind() == kVoid) return true;
  if (from.is_nested() && to.kind() == kString) return true;
  if (from.is_nested() || to.is_nested()) {
    if (from.kind() != to.kind()) return false;
    if (from.kind() != kStruct) return is_castable(from.element(), to.element());
    return std::ranges::equal(from.fields(), to.fields(), is_castable, &Field::type, &Field::type);
  }
  if (to.kind() == kVoid) return false;
  if (from.is_text() || to.is_text() || (is_date_or_time(from) && is_date_or_time(to))) return true;
  return (is_number_like(from) && (is_number_like(to) || to.kind() == kTimestamp)) ||
         (is_number_like(to) && is_date_or_time(from));
}

}  // namespace

void check_castable(const Type& from, const Type& to) {
  if (!is_castable(from, to))
    throw Error(ErrorCode::kType, "cannot cast " + from.to_string() + " to " + to.to_string());
}

Column cast_column(const Column& column, const Type& type) {
  const Type& from = column.type();
  if (from == type) return column;
  check_castable(from, type);
  if (from.kind() == kVoid || column.size() == 0) return Column::constant(type, Value(), column.size());
  if (column.encoding() == Encoding::kConstant)
    return Column::repeat(cast_column(column.base(), type), 0, column.size());

  const Column flat = column.flatten_keeping_width();
  if (type.is_nested()) return from_nested(flat, type);
  if (from.storage() == Storage::kString) return from_text(flat, type);
  if (type.is_text()) return from_text(to_string_column(flat), type);
  if (from.kind() == kTimestamp) return from_timestamp(flat, type);
  if (is_date_or_time(from)) return from_date_or_instant(flat, type);
  if (type.kind() == kTimestamp) return number_to_timestamp(flat);
  if (from.kind() == kDecimal) return from_decimal(flat, type);
  if (from.is_floating()) return from_floating(flat, type);
  return from_integer(flat, type);
}

Value cast_value(const Value& value, const Type& from, const Type& to) {
  if (from == to) return value;
  if (from.is_integer() && to.is_integer() && from.kind() < to.kind()) return value;
  return cast_column(Column::constant(from, value, 1).base(), to).value_at(0);
}

}  // namespace jaldi
