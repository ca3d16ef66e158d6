#pragma once

#include <cstdint>

#include "runtime/types/native.h"

// The proleptic Gregorian calendar. Years are counted from March here, so that the leap day comes last and
// no step needs a branch. Exact for a million years either side of 1970.

namespace jaldi {

inline constexpr std::int64_t kNanosPerMinute = 60 * kNanosPerSecond, kNanosPerHour = 60 * kNanosPerMinute;

struct CivilDate {
  std::int32_t year = 1970;
  std::int32_t month = 1;
  std::int32_t day = 1;
};

namespace calendar {
inline constexpr std::int32_t kYearLimit = 1'000'000;
inline constexpr std::uint32_t kDaysPerEra = 146'097;
/// Whole 400-year eras are added so that all arithmetic is unsigned.
inline constexpr std::uint32_t kYearShift = 400 * 3'600;
inline constexpr std::uint32_t kDayShift = 719'468 + kDaysPerEra * (kYearShift / 400);
}  // namespace calendar

constexpr CivilDate civil_from_days(std::int32_t days) {
  const std::uint32_t quarters = 4 * (static_cast<std::uint32_t>(days) + calendar::kDayShift) + 3;
  const std::uint32_t century_quarters = (quarters % calendar::kDaysPerEra) | 3;
  const std::uint32_t year = quarters / calendar::kDaysPerEra * 100 + century_quarters / 1461;
  const std::uint32_t fifths = 5 * (century_quarters % 1461 / 4) + 461;
  const std::uint32_t month = fifths / 153;
  const std::uint32_t next_year = month > 12;
  return {static_cast<std::int32_t>(year + next_year - calendar::kYearShift),
          static_cast<std::int32_t>(month - 12 * next_year), static_cast<std::int32_t>(fifths % 153 / 5 + 1)};
}

constexpr std::int32_t days_from_civil(CivilDate date) {
  const std::uint32_t early = date.month <= 2;
  const std::uint32_t year = date.year + calendar::kYearShift - early;
  const std::uint32_t day_of_year = (153 * (date.month + 12 * early) - 457) / 5 + date.day - 1;
  return static_cast<std::int32_t>(year * 365 + year / 4 - year / 100 + year / 400 + day_of_year -
                                   calendar::kDayShift);
}

constexpr int days_in_month(std::int32_t year, int month) {
  if (month == 2) return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
  return 30 + ((month + month / 8) & 1);
}

/// Rounds down. `divisor` is positive.
template <typename T>
constexpr T floor_divide(T dividend, std::type_identity_t<T> divisor) {
  return dividend / divisor - (dividend % divisor < 0);
}

/// 0 for Monday. The first day of 1970 was a Thursday.
constexpr std::int32_t weekday_of(std::int32_t days) { return (days % 7 + 10) % 7; }

constexpr std::int32_t day_of_year(CivilDate date) {
  return days_from_civil(date) - days_from_civil({date.year, 1, 1}) + 1;
}

struct IsoWeek {
  std::int32_t year;
  std::int32_t week;
};

/// An ISO week belongs to the year of its Thursday.
constexpr IsoWeek iso_week_of(std::int32_t days) {
  const std::int32_t thursday = days - weekday_of(days) + 3, year = civil_from_days(thursday).year;
  return {year, (thursday - days_from_civil({year, 1, 1})) / 7 + 1};
}

/// A day that the new month lacks becomes its last.
constexpr CivilDate months_later(CivilDate date, std::int32_t months) {
  const std::int64_t total = std::int64_t{date.year} * 12 + date.month - 1 + months;
  const std::int64_t new_year = floor_divide(total, 12);
  CivilDate later{static_cast<std::int32_t>(new_year), static_cast<std::int32_t>(total - new_year * 12 + 1)};
  later.day = std::min(date.day, days_in_month(later.year, later.month));
  return later;
}

struct DayAndTime {
  std::int32_t days = 0;
  /// Since midnight.
  std::int64_t nanos = 0;
};

constexpr DayAndTime split_timestamp(Int128 nanos) {
  const auto narrow = static_cast<std::int64_t>(nanos);
  const Int128 days =
      narrow == nanos ? floor_divide(narrow, kNanosPerDay) : floor_divide(nanos, kNanosPerDay);
  return {static_cast<std::int32_t>(days), static_cast<std::int64_t>(nanos - days * kNanosPerDay)};
}

constexpr Int128 midnight_of(std::int32_t days) { return Int128{days} * kNanosPerDay; }

}  // namespace jaldi
