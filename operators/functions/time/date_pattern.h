#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "operators/functions/time/fixed_date_layout.h"
#include "runtime/types/time_zone.h"

namespace jaldi {

/// Java's DateTimeFormatter with one of its three ways to resolve a date, or the older SimpleDateFormat.
enum class DateStyle : std::uint8_t { kSmart, kStrict, kLenient, kSimple };

/// A pattern such as "yyyy-MM-dd HH:mm:ss", as Java reads it in an English locale.
struct DatePattern {
  struct Part {
    /// 0 for literal text, and '[' or ']' around an optional section.
    char letter = 0;
    int count = 0;
    std::string text;
    /// The width to which 'p' pads it.
    int padded_width = 0;
    /// How many digits a number has, or 0 if this is none.
    int least_digits = 0;
    int most_digits = 0;
    /// The digits that a number leaves to those of a fixed width right after it.
    int reserved_digits = 0;
  };

  /// Throws kInvalid where Java would, and kUnsupported for what needs a locale's data.
  DatePattern(std::string_view pattern, DateStyle date_style, TimeZone time_zone);

  /// An instant, in nanoseconds, as the zone's clocks show it. Valid until the next call.
  std::string_view format(Int128 instant);
  /// Seconds since 1970. SimpleDateFormat reads a year of two digits as near `this_year`.
  [[nodiscard]] std::optional<std::int64_t> parse(std::string_view text, int this_year) const;
  /// The same in nanoseconds, for a style of DateTimeFormatter.
  [[nodiscard]] std::optional<Int128> parse_nanos(std::string_view text) const;
  /// Before 1900, SimpleDateFormat uses today's standard time in place of the zone's history.
  [[nodiscard]] std::optional<int> early_offset(std::int64_t seconds) const;

  std::vector<Part> parts;
  DateStyle style;
  TimeZone zone;
  /// Whether SimpleDateFormat counts days before October 1582 as Julian.
  bool has_julian_days = true;

 private:
  void format_parts(Int128 instant, std::string& out) const;

  std::optional<FixedDateLayout> layout_;
  std::string text_;
};

/// A time on some clock, taken apart.
struct ClockReading {
  std::int32_t days;
  CivilDate date;
  std::int64_t nanos;

  /// The number that a pattern's letter stands for.
  [[nodiscard]] std::int64_t field(char letter, DateStyle style) const;
};

/// The names of a field's values, which count from `first`.
struct FieldNames {
  std::span<const std::string_view> full;
  std::span<const std::string_view> brief;
  int first = 1;
};
FieldNames field_names(char letter);

/// A value of the letter B, as minutes of the day. Its end may lie in the next day.
struct DayPeriod {
  static constexpr int kMinutesPerDay = 24 * 60;
  int start;
  int length;

  [[nodiscard]] bool holds(std::int64_t minute) const {
    return (minute - start + kMinutesPerDay) % kMinutesPerDay < length;
  }
};
inline constexpr DayPeriod kDayPeriods[] = {{0, 1},     {720, 1},    {360, 360},
                                            {720, 360}, {1080, 180}, {1260, 540}};

/// A name that Java's patterns know a zone by, such as PST.
struct ZoneName {
  std::string_view brief;
  std::string_view full;
  std::string_view region;
  int offset_minutes;
};
std::span<const ZoneName> zone_names();
/// "PT" for "PST", and "Pacific Time" for its full name.
std::string without_season(std::string_view name);

}  // namespace jaldi
