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

/// Java 17 prints a whole number that fits a long with all but its surely meaningless digits, not the fewest.
template <typename T>
void append_long_whole_number(T value, std::string& out) {
  constexpr double kDigitsPerBit = 0.30103;
  const int spare_bits = std::max(std::ilogb(value) - std::numeric_limits<T>::digits - 1, 0);
  const int dropped = static_cast<int>(spare_bits * kDigitsPerBit);
  if (value < 0) out += '-';
  std::string digits;
  append_padded(divide_half_up(static_cast<std::int64_t>(std::abs(value)), kPowersOfTen[dropped]), 1, digits);
  const std::size_t exponent = digits.size() - 1 + dropped;
  digits.resize(std::max<std::size_t>(digits.find_last_not_of('0') + 1, 2));
  append_padded(exponent, 1, out.append(digits.insert(1, ".")) += 'E');
}

template <typename T>
void append_floating(T value, std::string& out) {
  if (std::isnan(value)) return void(out += "NaN");
  if (std::isinf(value)) return void(out += value < 0 ? "-Infinity" : "Infinity");
  const T size = std::abs(value);
  if (size >= 2 / std::numeric_limits<T>::epsilon() && size < 0x1p63)
    return append_long_whole_number(value, out);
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

/// Where the shape now is. Filling it in there is faster than copying bytes that were just stored.
char* appended(std::string_view shape, std::string& out) {
  out += shape;
  return out.data() + out.size() - shape.size();
}

/// After a space.
void append_clock(std::int64_t nanos, std::string& out) {
  const auto seconds = static_cast<std::uint32_t>(nanos / kNanosPerSecond);
  char* const text = appended(" hh:mm:ss", out);
  write_two_digits(seconds / 3600, text + 1);
  write_two_digits(seconds / 60 % 60, text + 4);
  write_two_digits(seconds % 60, text + 7);
}

}  // namespace

void append_padded(std::uint64_t value, std::ptrdiff_t width, std::string& out) {
  char digits[20];
  const std::ptrdiff_t size = std::to_chars(std::begin(digits), std::end(digits), value).ptr - digits;
  if (size < width) out.append(width - size, '0');
  out.append(digits, size);
}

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
  const std::uint32_t year = std::abs(date.year);
  if (year > 9999) append_padded(year / 10'000, 1, out);
  char* const text = appended("yyyy-mm-dd", out);
  write_two_digits(year / 100 % 100, text);
  write_two_digits(year % 100, text + 2);
  write_two_digits(date.month, text + 5);
  write_two_digits(date.day, text + 8);
}

void append_timestamp(Int128 nanos, std::string& out) {
  const DayAndTime parts = split_timestamp(nanos);
  append_date(parts.days, out);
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
  append_clock(parts.nanos, out);
  out += '.';
  append_padded(parts.nanos % kNanosPerSecond, kNanosDigits, out);
}

}  // namespace jaldi
