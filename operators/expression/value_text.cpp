#include "operators/expression/value_text.h"

#include "operators/expression/text_printing.h"
#include "runtime/types/time_zone.h"

namespace jaldi {
namespace {

using enum TypeKind;

template <typename T>
const T& native_at(const Column& column, std::size_t row) {
  return column.base().values<T>()[column.base_row(row)];
}

Int128 integer_at(const Column& column, std::size_t row) {
  switch (column.storage()) {
    case Storage::kInt8: return native_at<std::int8_t>(column, row);
    case Storage::kInt16: return native_at<std::int16_t>(column, row);
    case Storage::kInt32: return native_at<std::int32_t>(column, row);
    case Storage::kInt64: return native_at<std::int64_t>(column, row);
    default: return native_at<Int128>(column, row);
  }
}

void append_shown_primitive(const Column& column, std::size_t row, std::string& out) {
  switch (column.type().kind()) {
    case kBoolean: out += integer_at(column, row) ? "true" : "false"; return;
    case kChar: return append_char(native_at<StringRef>(column, row).view(), column.type().length(), out);
    default: return append_cast_text(column, row, out);
  }
}

/// Inside a nested value, a DECIMAL loses the zeros at its end.
void append_member(const Column& column, std::size_t row, std::string& out) {
  append_shown_primitive(column, row, out);
  if (column.type().kind() != kDecimal || column.type().scale() == 0) return;
  out.resize(out.find_last_not_of('0') + 1);
  if (out.back() == '.') out.pop_back();
}

void append_json_primitive(const Column& column, std::size_t row, std::string& out) {
  const Type& type = column.type();
  if (!type.is_text() && (type.kind() < kDate || type.kind() > kTimestampLocalTz))
    return append_member(column, row, out);
  std::string text;
  append_shown_primitive(column, row, text);
  append_json_string(text, out);
}

void append_instant(Int128 utc, const TimeZone& zone, std::string& out) {
  append_timestamp(zone.to_local(utc), out);
  out.append(utc % kNanosPerSecond == 0 ? ".0 " : " ").append(zone.id());
}

void append_json(const Column& column, std::size_t row, std::string& out);

void append_json_struct(const Column& flat, std::size_t row, std::string& out) {
  out += '{';
  for (std::size_t i = 0; i < flat.type().fields().size(); ++i) {
    if (i > 0) out += ',';
    out += '"' + flat.type().fields()[i].name + "\":";
    append_json(flat.child(i), row, out);
  }
  out += '}';
}

void append_json_list(const Column& flat, std::size_t row, std::string& out) {
  const bool is_map = flat.type().kind() == kMap;
  const ListRange range = flat.values<ListRange>()[row];
  const Column& elements = flat.child(0);
  out += is_map ? '{' : '[';
  for (std::size_t i = range.offset; i < range.offset + range.size; ++i) {
    if (i > range.offset) out += ',';
    if (is_map) {
      append_json(elements.child(0), i, out);
      out += ':';
    }
    append_json(is_map ? elements.child(1) : elements, i, out);
  }
  out += is_map ? '}' : ']';
}

void append_json(const Column& column, std::size_t row, std::string& out) {
  if (column.is_null(row)) return void(out += "null");
  if (!column.type().is_nested()) return append_json_primitive(column, row, out);
  (column.type().kind() == kStruct ? append_json_struct : append_json_list)(column.base(),
                                                                            column.base_row(row), out);
}

}  // namespace

void append_json_string(std::string_view text, std::string& out) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t", kEscapes = "\"\\bfnrt", kHex = "0123456789abcdef";
  out += '"';
  for (const char c : text) {
    if (const std::size_t at = kSpecial.find(c); at != std::string_view::npos) {
      out += {'\\', kEscapes[at]};
    } else if (static_cast<unsigned char>(c) < ' ') {
      out += {'\\', 'u', '0', '0', kHex[c / 16], kHex[c % 16]};
    } else {
      out += c;
    }
  }
  out += '"';
}

const TimeZone& zone_of(const Type& type) {
  thread_local std::optional<std::pair<Type, TimeZone>> last;
  if (!last || last->first != type) last = {type, TimeZone::named(type.time_zone())};
  return last->second;
}

void append_java_text(const Column& column, std::size_t row, std::string& out) {
  if (column.is_null(row)) return void(out += "null");
  if (!column.type().is_nested()) return append_member(column, row, out);
  const TypeKind kind = column.type().kind();
  const Column& flat = column.base();
  const ListRange range = kind == kStruct ? ListRange{0, static_cast<RowId>(flat.parts().children.size())}
                                          : native_at<ListRange>(column, row);
  out += kind == kMap ? '{' : '[';
  for (RowId i = range.offset; i < range.offset + range.size; ++i) {
    if (i > range.offset) out += ", ";
    if (kind == kStruct) append_java_text(flat.child(i), column.base_row(row), out);
    if (kind == kArray) append_java_text(flat.child(0), i, out);
    if (kind != kMap) continue;
    append_java_text(flat.child(0).child(0), i, out);
    append_java_text(flat.child(0).child(1), i, out += '=');
  }
  out += kind == kMap ? '}' : ']';
}

void append_display_text(const Column& column, std::size_t row, std::string& out) {
  if (column.is_null(row)) return void(out += "NULL");
  (column.type().is_nested() ? append_json : append_shown_primitive)(column, row, out);
}

void append_display_rows(const Batch& rows, std::string& out) {
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (const Column& column : rows.columns) {
      if (&column != rows.columns.data()) out += '\t';
      append_display_text(column, row, out);
    }
    out += '\n';
  }
}

void append_cast_text(const Column& column, std::size_t row, std::string& out) {
  if (column.storage() == Storage::kString) return void(out += native_at<StringRef>(column, row).view());
  if (column.type().is_nested()) return append_json(column, row, out);
  switch (column.type().kind()) {
    case kBoolean: out += integer_at(column, row) ? "TRUE" : "FALSE"; return;
    case kFloat: return append_float(native_at<float>(column, row), out);
    case kDouble: return append_double(native_at<double>(column, row), out);
    case kDecimal: return append_decimal(integer_at(column, row), column.type().scale(), out);
    case kDate: return append_date(native_at<std::int32_t>(column, row), out);
    case kTimestamp: return append_timestamp(integer_at(column, row), out);
    case kTimestampLocalTz: return append_instant(integer_at(column, row), zone_of(column.type()), out);
    case kIntervalYearMonth: return append_year_month_interval(native_at<std::int32_t>(column, row), out);
    case kIntervalDayTime: return append_day_time_interval(integer_at(column, row), out);
    default: return append_integer(static_cast<std::int64_t>(integer_at(column, row)), out);
  }
}

}  // namespace jaldi
