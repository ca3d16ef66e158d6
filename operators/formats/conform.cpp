#include "operators/formats/conform.h"

#include <algorithm>
#include <cmath>

#include "operators/expression/calendar.h"
#include "operators/expression/cast.h"
#include "operators/expression/value_text.h"
#include "operators/formats/column_parts.h"
#include "runtime/columns/column_builder.h"
#include "runtime/text.h"
#include "runtime/types/time_zone.h"

namespace jaldi {
namespace {

Column conform_struct(const Column& flat, const Type& declared, Conformance rules) {
  const Schema& stored = flat.type().fields();
  const bool by_position = rules.positional_levels-- > 0;
  std::vector<Column> fields;
  for (const Field& wanted : declared.fields()) {
    const auto is_wanted = [&](const Field& field) { return equals_ignoring_case(field.name, wanted.name); };
    const std::size_t match =
        by_position ? fields.size() : std::ranges::find_if(stored, is_wanted) - stored.begin();
    fields.push_back(match < stored.size() ? conform(flat.child(match), wanted.type, rules)
                                           : Column::constant(wanted.type, Value(), flat.size()));
  }
  return make_struct_column(declared, flat.size(), flat.parts().validity, std::move(fields));
}

Column conform_nested(const Column& flat, const Type& declared, Conformance rules) {
  if (declared.kind() == TypeKind::kStruct) return conform_struct(flat, declared, rules);
  if (declared.kind() == TypeKind::kArray) --rules.positional_levels;  // A map's entry is its level.
  return make_list_column(declared, flat.size(), flat.parts().values, flat.parts().validity,
                          conform(flat.child(0), declared.element(), rules));
}

bool holds_entries(const Type& type) {
  return type.kind() == TypeKind::kArray && type.element().kind() == TypeKind::kStruct &&
         type.element().fields().size() >= 2;
}

Column conform_to_map(const Column& flat, const Type& declared, Conformance rules) {
  rules.positional_levels = std::max(rules.positional_levels, 1);
  return conform_nested(flat, declared, rules);
}

/// CAST would wrap or saturate. T holds the values of `wide`.
template <typename T>
Column narrow_or_null(const Column& wide, const Type& declared) {
  const Column flat = wide.flatten();
  const double limit = std::ldexp(1, static_cast<int>(8 * width_of(declared.storage())) - 1);
  FlatParts parts = flat.parts();
  parts.validity = make_bitmap_from(flat.size(), [&, values = flat.values<T>()](std::size_t row) {
    const double whole = std::trunc(static_cast<double>(values[row]));
    return whole >= -limit && whole < limit && !flat.is_null(row);
  });
  return cast_column(Column::flat(flat.type(), flat.size(), std::move(parts)), declared);
}

/// Slow, for conversions that few tables need.
template <typename Convert>
Column convert_each(const Column& column, const Type& type, Convert convert) {
  ColumnBuilder builder(type, column.size());
  for (std::size_t row = 0; row < column.size(); ++row)
    builder.append_value(column.is_null(row) ? Value() : convert(column.value_at(row)));
  return builder.build();
}

Value spaced_hex_digits(const Value& bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes.as_string()) text += {' ', kDigits[byte / 16], kDigits[byte % 16]};
  return Value::string(text.empty() ? text : text.substr(1));
}

/// ORC's reader takes a number for seconds, and all but a DECIMAL through milliseconds in 64 bits.
Column orc_timestamps(const Column& numbers, const Type& declared) {
  constexpr Int128 kNanosPerMilli = 1'000'000;
  const auto if_in_calendar = [](Int128 nanos) {
    return nanos >= midnight_of(days_from_civil({0, 1, 1})) &&
                   nanos < midnight_of(days_from_civil({10'000, 1, 1}))
               ? Value::integer(nanos)
               : Value();
  };
  if (numbers.type().kind() == TypeKind::kDecimal) {
    return convert_each(cast_column(numbers, Type::decimal(28, 9)), declared,
                        [&](const Value& nanos) { return if_in_calendar(nanos.as_integer()); });
  }
  if (numbers.type().is_floating()) {
    return convert_each(numbers, declared, [&](const Value& seconds) {
      const double millis = std::floor(seconds.as_floating() * 1000 + 0.5);
      return std::abs(millis) < 0x1p63 ? if_in_calendar(static_cast<std::int64_t>(millis) * kNanosPerMilli)
                                       : Value();
    });
  }
  return convert_each(numbers, declared, [&](const Value& seconds) {
    return if_in_calendar(static_cast<std::int64_t>(seconds.as_integer() * 1000) * kNanosPerMilli);
  });
}

/// The column as a type from which the usual conversion gives what ORC's reader does.
Column prepare_as_orc(const Column& column, const Type& declared) {
  const Type& stored = column.type();
  if (declared.kind() == TypeKind::kTimestamp && (stored.is_numeric() || stored.kind() == TypeKind::kBoolean))
    return orc_timestamps(column, declared);
  if (declared.kind() == TypeKind::kBoolean && (stored.is_floating() || stored.is_text()))
    return conform(column, TypeKind::kBigInt, {.follows_orc = true});
  if (stored.kind() == TypeKind::kFloat) return cast_column(column, TypeKind::kDouble);
  if (stored.kind() == TypeKind::kBinary && declared.is_text())
    return convert_each(column, TypeKind::kString, spaced_hex_digits);
  if (stored.kind() == TypeKind::kDecimal && stored.scale() > 0 && declared.is_text()) {
    return convert_each(column, TypeKind::kString, [&](const Value& decimal) {
      std::string text;
      append_java_text(Column::constant(stored, decimal, 1), 0, text);
      return Value::string(std::move(text));
    });
  }
  if (stored.is_text() && declared.is_integer()) {
    return convert_each(column, TypeKind::kString, [](const Value& text) {
      return text.as_string().find_first_not_of("+-0123456789") == std::string::npos ? text : Value();
    });
  }
  if (stored.kind() == TypeKind::kTimestamp && declared.is_integer()) {
    return convert_each(column, TypeKind::kBigInt, [](const Value& nanos) {
      const DayAndTime time = split_timestamp(nanos.as_integer());
      return Value::integer(time.days * (kNanosPerDay / kNanosPerSecond) + time.nanos / kNanosPerSecond);
    });
  }
  if (stored.kind() == TypeKind::kTimestamp && declared.is_numeric())
    return column.with_type(Type::decimal(28, 9));
  return column;
}

/// The same for the other formats.
Column prepare(const Column& column, const Type& declared) {
  if (column.type().kind() != TypeKind::kBoolean || !declared.is_text()) return column;
  return convert_each(column, TypeKind::kString, [](const Value& flag) {
    return Value::string(flag.as_integer() != 0 ? "true" : "false");
  });
}

Column on_wall_clock(const Column& instants, const TimeZone* zone) {
  const Column flat = instants.flatten();
  return narrowed_if_possible(
      tabulate_column<Int128>(TypeKind::kTimestamp, flat.size(), flat.parts().validity, [&](std::size_t row) {
        return zone ? zone->to_local(flat.values<Int128>()[row]) : flat.values<Int128>()[row];
      }));
}

Column conform_primitive(const Column& column, const Type& declared, const Conformance& rules) {
  const Type& stored = column.type();
  if (stored == declared) return column;
  // INT96 cannot say that it is an instant.
  if (stored.kind() == TypeKind::kTimestamp && declared.kind() == TypeKind::kTimestampLocalTz)
    return column.with_type(declared);
  // Many writers do not mark their text as such.
  if (stored.kind() == TypeKind::kBinary)
    return conform_primitive(column.with_type(TypeKind::kString), declared, rules);
  if (rules.follows_cast && stored.kind() == TypeKind::kTimestamp && declared.is_integer())
    return cast_column(cast_column(column, TypeKind::kBigInt), declared);
  if (rules.follows_cast) return cast_column(column, declared);
  if (declared.is_integer() && stored.is_floating())
    return narrow_or_null<double>(cast_column(column, TypeKind::kDouble), declared);
  if (declared.is_integer() && stored.is_integer() && stored.kind() > declared.kind())
    return narrow_or_null<std::int64_t>(cast_column(column, TypeKind::kBigInt), declared);
  return cast_column(column, declared);
}

}  // namespace

Column conform(const Column& column, const Type& declared, Conformance rules) {
  const Type& stored = column.type();
  if (stored == declared) return column;
  if (stored.kind() == TypeKind::kVoid) return Column::constant(declared, Value(), column.size());
  if (column.encoding() == Encoding::kDictionary) {
    return Column::dictionary(conform(column.base(), declared, rules), column.index_buffer(), column.size());
  }
  if (stored.is_nested() || declared.is_nested()) {
    if (stored.kind() == declared.kind()) return conform_nested(column.flatten(), declared, rules);
    if (holds_entries(stored) && declared.kind() == TypeKind::kMap)
      return conform_to_map(column.flatten(), declared, rules);
    throw Error(ErrorCode::kType, "cannot read " + stored.to_string() + " as " + declared.to_string());
  }
  if (stored.kind() == TypeKind::kTimestampLocalTz)
    return conform(on_wall_clock(column, rules.zone), declared, rules);
  return conform_primitive(rules.follows_orc ? prepare_as_orc(column, declared) : prepare(column, declared),
                           declared, rules);
}

bool keeps_values(const Type& stored, const Type& declared) {
  if (stored.is_integer() && declared.is_integer()) return stored.kind() <= declared.kind();
  if (stored.kind() == TypeKind::kDecimal && declared.kind() == TypeKind::kDecimal) {
    return stored.scale() == declared.scale() && stored.precision() <= declared.precision();
  }
  if (stored.kind() == TypeKind::kTimestamp && declared.kind() == TypeKind::kTimestampLocalTz) return true;
  return stored == declared || (stored.kind() == TypeKind::kVarchar && declared.kind() == TypeKind::kString);
}

}  // namespace jaldi
