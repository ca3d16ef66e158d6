#include "operators/expression/text_parsing.h"

#include <fast_float/fast_float.h>

#include <charconv>

#include "operators/expression/calendar.h"
#include "operators/expression/decimal.h"
#include "runtime/types/time_zone.h"

namespace jaldi {
namespace {

/// Takes tokens off the front of a text.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(without_blanks(text)) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  bool skip(char expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool skip_sign_if_negative() { return !skip('+') && skip('-'); }

  std::string_view digits(std::size_t at_most = std::string_view::npos) {
    std::size_t count = 0;
    while (count < rest_.size() && count < at_most && is_digit(rest_[count])) ++count;
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  /// Reads from 1 to `at_most` digits, which is at most 9.
  bool number(std::size_t at_most, std::int32_t& value) {
    const std::string_view taken = digits(at_most);
    value = 0;
    for (const char digit : taken) value = value * 10 + (digit - '0');
    return !taken.empty();
  }

  /// Reads three pairs of digits with `separator` between them, as in "hh:mm:ss", if they come after
  /// `leading` digits and before no other. It is several times as fast as number().
  bool pairs(std::size_t leading, char separator, std::array<std::int32_t, 3>& values) {
    constexpr std::uint64_t kDigitBytes = 0xFFFF00FFFF00FFFF, kEachByte = 0x0101010101010101;
    std::uint64_t word = 0;
    const std::size_t size = leading + sizeof word;
    if (rest_.size() < size || (rest_.size() > size && is_digit(rest_[size]))) return false;
    std::memcpy(&word, rest_.data() + leading, sizeof word);
    word ^= ('0' * kEachByte & kDigitBytes) | (separator * kEachByte & ~kDigitBytes);
    if (((word | (word + 6 * kEachByte)) & 0xF0 * kEachByte) != 0 || (word & ~kDigitBytes) != 0) return false;
    std::int32_t high = 0;
    for (const char digit : rest_.substr(0, leading)) {
      if (!is_digit(digit)) return false;
      high = high * 10 + (digit - '0');
    }
    word = word * 10 + (word >> 8);
    for (int i = 0; i < 3; ++i) values[i] = static_cast<std::uint8_t>(word >> 24 * i);
    values[0] += high * 100;
    rest_.remove_prefix(size);
    return true;
  }

 private:
  std::string_view rest_;
};

/// Java wants a binary exponent in a hexadecimal number.
bool is_hexadecimal(std::string_view text) {
  return (text.starts_with("0x") || text.starts_with("0X")) &&
         text.find_first_of("pP") != std::string_view::npos &&
         std::isxdigit(static_cast<unsigned char>(text[2]));
}

template <typename T>
std::optional<T> parse_floating(std::string_view text) {
  Cursor cursor(text);
  const T sign = cursor.skip_sign_if_negative() ? -1 : 1;
  text = cursor.rest();
  if (text.empty()) return std::nullopt;
  if (!is_digit(text[0]) && text[0] != '.') {
    if (text == "NaN") return std::numeric_limits<T>::quiet_NaN();
    if (text == "Infinity") return sign * std::numeric_limits<T>::infinity();
    return std::nullopt;
  }
  T value = 0;
  const char* end = text.data() + text.size();
  if (is_hexadecimal(text)) {
    end = std::from_chars(text.data() + 2, end, value, std::chars_format::hex).ptr;
  } else {
    end = fast_float::from_chars(text.data(), end, value).ptr;
  }
  text.remove_prefix(end - text.data());
  if (text.empty() || text == "d" || text == "D" || text == "f" || text == "F") return sign * value;
  return std::nullopt;
}

/// Saturates far beyond any exponent that leaves a digit in a DECIMAL.
std::optional<std::int64_t> read_exponent(Cursor& cursor) {
  if (!cursor.skip('e') && !cursor.skip('E')) return 0;
  const bool negative = cursor.skip_sign_if_negative();
  const std::string_view digits = cursor.digits();
  if (digits.empty()) return std::nullopt;
  const std::int64_t size =
      parse_integer<std::int32_t>(digits).value_or(std::numeric_limits<std::int32_t>::max());
  return negative ? -size : size;
}

[[gnu::always_inline]] inline std::optional<std::int32_t> read_date(Cursor& cursor) {
  constexpr std::size_t kYearDigits = 4;
  std::array<std::int32_t, 3> fields{};
  auto& [year, month, day] = fields;
  const bool is_negative = cursor.skip('-');
  if (!cursor.pairs(kYearDigits - 2, '-', fields) &&
      !(cursor.number(kYearDigits, year) && cursor.skip('-') && cursor.number(2, month) && cursor.skip('-') &&
        cursor.number(9, day))) {
    return std::nullopt;
  }
  const CivilDate date{is_negative ? -year : year, month, day};
  if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > days_in_month(date.year, date.month)) {
    return std::nullopt;
  }
  return days_from_civil(date);
}

/// Nanoseconds since midnight.
[[gnu::always_inline]] inline std::optional<std::int64_t> read_time(Cursor& cursor) {
  constexpr std::size_t kFractionDigits = 9;
  std::array<std::int32_t, 3> fields{};
  auto& [hour, minute, second] = fields;
  const bool has_fields = cursor.pairs(0, ':', fields) ||
                          (cursor.number(2, hour) && cursor.skip(':') && cursor.number(2, minute) &&
                           cursor.skip(':') && cursor.number(2, second));
  if (!has_fields || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  std::int32_t fraction = 0;
  if (cursor.skip('.')) {
    const std::size_t before = cursor.rest().size();
    if (!cursor.number(kFractionDigits, fraction)) return std::nullopt;
    fraction *= static_cast<std::int32_t>(kPowersOfTen[kFractionDigits - (before - cursor.rest().size())]);
  }
  return ((hour * 60 + minute) * 60 + second) * kNanosPerSecond + fraction;
}

[[gnu::always_inline]] inline std::optional<std::int64_t> read_time_after_date(Cursor& cursor) {
  return cursor.skip(' ') || cursor.skip('T') ? read_time(cursor) : std::nullopt;
}

}  // namespace

std::optional<double> parse_double(std::string_view text) { return parse_floating<double>(text); }
std::optional<float> parse_float(std::string_view text) { return parse_floating<float>(text); }

std::optional<Int128> parse_decimal(std::string_view text, int precision, int scale, Rounding rounding) {
  Cursor cursor(text);
  const bool negative = cursor.skip_sign_if_negative();
  const std::string_view whole = cursor.digits();
  const std::string_view fraction = cursor.skip('.') ? cursor.digits() : std::string_view();
  const auto exponent = read_exponent(cursor);
  if (!exponent || !cursor.at_end() || (whole.empty() && fraction.empty())) return std::nullopt;

  const auto written = static_cast<std::int64_t>(whole.size() + fraction.size());
  const std::int64_t kept = static_cast<std::int64_t>(whole.size()) + *exponent + scale;
  const auto digit_at = [&](std::size_t at) {
    return (at < whole.size() ? whole[at] : fraction[at - whole.size()]) - '0';
  };
  Int128 value = 0;
  for (std::int64_t at = 0; at < kept && (at < written || value != 0); ++at) {
    if (value >= kPowersOfTen[precision - 1]) return std::nullopt;
    value = value * 10 + (at < written ? digit_at(at) : 0);
  }
  if (rounding == Rounding::kHalfUp) {
    value += kept >= 0 && kept < written && digit_at(kept) >= 5;
  } else {
    for (std::int64_t at = std::max<std::int64_t>(kept, 0); at < written; ++at) value |= digit_at(at) != 0;
  }
  return within_precision(negative ? -value : value, precision);
}

std::optional<std::int32_t> parse_date(std::string_view text) {
  Cursor cursor(text);
  return read_date(cursor);
}

std::optional<Int128> parse_timestamp(std::string_view text) {
  Cursor cursor(text);
  const auto days = read_date(cursor);
  if (!days) return std::nullopt;
  const auto nanos = cursor.at_end() ? 0 : read_time_after_date(cursor);
  if (!nanos || !cursor.at_end()) return std::nullopt;
  return midnight_of(*days) + *nanos;
}

std::optional<Int128> parse_timestamp_leniently(std::string_view text) {
  Cursor cursor(text);
  const auto days = read_date(cursor);
  if (!days) return std::nullopt;
  constexpr std::string_view kIsoMinutes = "Thh:mm";
  if (cursor.rest().size() == kIsoMinutes.size() && cursor.skip('T')) {
    const std::string with_seconds = std::string(cursor.rest()) + ":00";
    Cursor time(with_seconds);
    return midnight_of(*days) + read_time(time).value_or(0);
  }
  const auto nanos = read_time_after_date(cursor);
  cursor.digits();
  const bool zone_or_nothing = cursor.at_end() || cursor.rest().find_first_of(" +-ZUG") == 0;
  return midnight_of(*days) + (nanos && zone_or_nothing ? *nanos : 0);
}

std::optional<Int128> parse_timestamp_or_time(std::string_view text) {
  const auto nanos = parse_timestamp_leniently(text);
  if (nanos || text.size() != std::string_view("hh:mm:ss").size()) return nanos;
  return parse_timestamp("1970-01-01 " + std::string(text));
}

std::optional<Int128> parse_instant(std::string_view text, const TimeZone& zone) {
  Cursor cursor(text);
  const auto days = read_date(cursor);
  if (!days) return std::nullopt;
  Cursor after_time = cursor;
  const auto nanos = after_time.skip(' ') ? read_time(after_time) : std::nullopt;
  // Here Hive wants every field in full.
  if (without_blanks(text).size() - cursor.rest().size() != std::string_view("yyyy-mm-dd").size())
    return std::nullopt;
  const Int128 local = midnight_of(*days) + nanos.value_or(0);
  std::string id(without_blanks((nanos ? after_time : cursor).rest()));
  if (id.empty()) return zone.to_utc(local);
  // Hive lets an offset's hour have one digit.
  if (const std::size_t sign = id.find_first_of("+-"); sign != std::string::npos && id.find(':') == sign + 2)
    id.insert(sign + 1, "0");
  const std::optional<TimeZone> stated = TimeZone::find(id);
  return stated ? std::optional(stated->to_utc(local)) : std::nullopt;
}

std::optional<std::int32_t> parse_year_month_interval(std::string_view text) {
  Cursor cursor(text);
  const bool negative = cursor.skip_sign_if_negative();
  std::int32_t years = 0, months = 0;
  if (!(cursor.number(8, years) && cursor.skip('-') && cursor.number(2, months)) || months > 11 ||
      !cursor.at_end()) {
    return std::nullopt;
  }
  return (negative ? -1 : 1) * (years * 12 + months);
}

std::optional<Int128> parse_day_time_interval(std::string_view text) {
  Cursor cursor(text);
  const bool negative = cursor.skip_sign_if_negative();
  std::int32_t days = 0;
  if (!cursor.number(9, days) || !cursor.skip(' ')) return std::nullopt;
  const auto nanos = read_time(cursor);
  if (!nanos || !cursor.at_end()) return std::nullopt;
  return (negative ? -1 : 1) * (midnight_of(days) + *nanos);
}

}  // namespace jaldi
