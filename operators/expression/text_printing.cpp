#include "operators/expression/text_printing.h"

#include <charconv>
#include <cmath>

#include "operators/expression/calendar.h"
#include "operators/expression/decimal.h"
#include "operators/expression/text_parsing.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

constexpr int kNanosDigits = 9;

void append_padded(std::uint64_t value, std::ptrdiff_t width, std::string& out) {
  char digits[20];
  const std::ptrdiff_t size = std::to_chars(std::begin(digits), std::end(digits), value).ptr - digits;
  if (size < width) out.append(width - size, '0');
  out.append(digits, size);
}

template <typename T>
void append_floating(T value, std::string& out) {
  if (std::isnan(value)) return void(out += "NaN");
  if (std::isinf(value)) return void(out += value < 0 ? "-Infinity" : "Infinity");
  const T size = std::abs(value);
  const bool plain = size == 0 || (size >= static_cast<T>(1e-3) && size < static_cast<T>(1e7));
  char buffer[40];
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string_view text(buffer, std::to_chars(std::begin(buffer), std::end(buffer), value, format).ptr);
  // Java always prints two digits, and then the nearest two: the smallest double is 4.9E-324.
  if (text.find('.') == std::string_view::npos)
    text = {buffer, std::to_chars(std::begin(buffer), std::end(buffer), value, format, 1).ptr};
  const std::string_view mantissa = text.substr(0, text.find('e'));
  out += mantissa;

  if (plain) return;
  out += 'E';
  append_integer(*parse_integer(text.substr(mantissa.size() + 1)), out);
}

void append_clock(std::int64_t nanos, std::string& out) {
  const std::int64_t seconds = nanos / kNanosPerSecond;
  append_padded(seconds / 3600, 2, out);
  out += ':';
  append_padded(seconds / 60 % 60, 2, out);
  out += ':';
  append_padded(seconds % 60, 2, out);
}

}  // namespace

void append_integer(std::int64_t value, std::string& out) {
  char digits[20];
  out.append(digits, std::to_chars(std::begin(digits), std::end(digits), value).ptr - digits);
}

void append_double(double value, std::string& out) { append_floating(value, out); }
void append_float(float value, std::string& out) { append_floating(value, out); }

void append_decimal(Int128 unscaled, int scale, std::string& out) {
  constexpr int kLowDigits = 19;
  if (unscaled < 0) out += '-';
  const UInt128 magnitude = magnitude_of(unscaled);
  if (magnitude >> 64) {
    append_padded(magnitude / kPowersOfTen[kLowDigits], scale + 1 - kLowDigits, out);
    append_padded(magnitude % kPowersOfTen[kLowDigits], kLowDigits, out);
  } else {
    append_padded(magnitude, scale + 1, out);
  }
  if (scale > 0) out.insert(out.size() - scale, 1, '.');
}

void append_char(std::string_view text, int length, std::string& out) {
  out += text;
  out.append(length - std::min<std::size_t>(length, count_characters(text)), ' ');
}

void append_date(std::int32_t days, std::string& out) {
  const CivilDate date = civil_from_days(days);
  if (date.year < 0) out += '-';
  if (date.year > 9999) out += '+';
  append_padded(std::abs(date.year), 4, out);
  out += '-';
  append_padded(date.month, 2, out);
  out += '-';
  append_padded(date.day, 2, out);
}

void append_timestamp(Int128 nanos, std::string& out) {
  const DayAndTime parts = split_timestamp(nanos);
  append_date(parts.days, out);
  out += ' ';
  append_clock(parts.nanos, out);
  if (parts.nanos % kNanosPerSecond == 0) return;
  out += '.';
  append_padded(parts.nanos % kNanosPerSecond, kNanosDigits, out);
  out.resize(out.find_last_not_of('0') + 1);
}

void append_year_month_interval(std::int32_t months, std::string& out) {
  if (months < 0) out += '-';
  const std::int64_t size = std::abs(std::int64_t{months});
  append_integer(size / 12, out);
  out += '-';
  append_integer(size % 12, out);
}

void append_day_time_interval(Int128 nanos, std::string& out) {
  if (nanos < 0) out += '-';
  const DayAndTime parts = split_timestamp(static_cast<Int128>(magnitude_of(nanos)));
  append_integer(parts.days, out);
  out += ' ';
  append_clock(parts.nanos, out);
  out += '.';
  append_padded(parts.nanos % kNanosPerSecond, kNanosDigits, out);
}

}  // namespace jaldi
