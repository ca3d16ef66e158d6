#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "runtime/types/native.h"

// Text to native values as Hive reads it, for casts and text files alike. What does not parse is nullopt.

namespace jaldi {

class TimeZone;

constexpr bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

/// An optional sign, digits, and a fraction that is dropped. White space is not skipped.
template <typename T = std::int64_t>
constexpr std::optional<T> parse_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || text == ".") return std::nullopt;
  std::uint64_t magnitude = 0;
  std::size_t at = 0;
  for (; at < text.size() && is_digit(text[at]); ++at) {
    if (magnitude > std::numeric_limits<std::int64_t>::max() / 10) return std::nullopt;
    magnitude = magnitude * 10 + (text[at] - '0');
  }
  if (at < text.size() && (text[at] != '.' || !std::all_of(text.begin() + at + 1, text.end(), is_digit))) {
    return std::nullopt;
  }
  if (magnitude > std::uint64_t{std::numeric_limits<T>::max()} + negative) return std::nullopt;
  return static_cast<T>(negative ? -magnitude : magnitude);
}

/// Java's String.trim.
constexpr std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

// All of the following skip white space around the value.

/// As Java reads them: "NaN", "Infinity" and a suffix D or F are allowed.
std::optional<double> parse_double(std::string_view text);
std::optional<float> parse_float(std::string_view text);

/// To odd, a value that loses digits never equals one that has fewer, and keeps its order among those.
enum class Rounding { kHalfUp, kToOdd };

/// The unscaled value. An exponent is allowed.
std::optional<Int128> parse_decimal(std::string_view text, int precision, int scale,
                                    Rounding rounding = Rounding::kHalfUp);

/// Days since 1970 of the "y-m-d" that the text starts with. What follows it is ignored.
std::optional<std::int32_t> parse_date(std::string_view text);

/// Nanoseconds since 1970 of "y-m-d", or of that and " h:m:s[.f]", where a T may stand for the space.
std::optional<Int128> parse_timestamp(std::string_view text);

/// As CAST reads it: a zone after the time is ignored, and a time that does not parse gives midnight.
std::optional<Int128> parse_timestamp_leniently(std::string_view text);

/// The same, or a time alone as one on the first day of 1970.
std::optional<Int128> parse_timestamp_or_time(std::string_view text);

/// Nanoseconds since 1970 in UTC of a date, perhaps with a time, in the zone that follows them or else in
/// `zone`.
std::optional<Int128> parse_instant(std::string_view text, const TimeZone& zone);

/// Months of "[-]y-m".
std::optional<std::int32_t> parse_year_month_interval(std::string_view text);

/// Nanoseconds of "[-]d h:m:s[.f]".
std::optional<Int128> parse_day_time_interval(std::string_view text);

}  // namespace jaldi
