#include "operators/expression/value_text.h"

#include "operators/expression/text_printing.h"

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

void append_json_primitive(const Column& column, std::size_t row, std::string& out) {
  const Type& type = column.type();
  std::string text;
  append_shown_primitive(column, row, text);
  if (type.is_text() || (type.kind() >= kDate && type.kind() <= kTimestampLocalTz))
    return append_json_string(text, out);
  if (type.kind() == kDecimal && type.scale() > 0) {
    text.resize(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
  }
  out += text;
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
  switch (column.type().kind()) {
    case kBoolean: out += integer_at(column, row) ? "TRUE" : "FALSE"; return;
    case kFloat: return append_float(native_at<float>(column, row), out);
    case kDouble: return append_double(native_at<double>(column, row), out);
    case kDecimal: return append_decimal(integer_at(column, row), column.type().scale(), out);
    case kDate: return append_date(native_at<std::int32_t>(column, row), out);
    case kTimestamp: return append_timestamp(integer_at(column, row), out);
    case kTimestampLocalTz:
      append_timestamp(integer_at(column, row), out);
      out += integer_at(column, row) % kNanosPerSecond == 0 ? ".0 UTC" : " UTC";
      return;
    case kIntervalYearMonth: return append_year_month_interval(native_at<std::int32_t>(column, row), out);
    case kIntervalDayTime: return append_day_time_interval(integer_at(column, row), out);
    default: return append_integer(static_cast<std::int64_t>(integer_at(column, row)), out);
  }
}

}  // namespace jaldi
