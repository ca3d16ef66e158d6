#include "operators/functions/time/date_fields.h"

#include <tuple>

#include "operators/formats/hybrid_calendar.h"

namespace jaldi {
namespace {

using enum DateStyle;

constexpr std::int64_t kSecondsPerDay = 86'400;

constexpr bool is_within(std::int64_t value, std::int64_t least, std::int64_t most) {
  return value >= least && value <= most;
}

/// The first of a month that may lie outside the year.
CivilDate month_start(std::int64_t year, std::int64_t month) {
  const std::int64_t years = floor_divide(month - 1, 12);
  return {static_cast<std::int32_t>(year + years), static_cast<std::int32_t>(month - 12 * years), 1};
}

/// Week 1 holds January 1, and `day` counts from Monday as 1.
std::int64_t day_of_week_date(std::int64_t year, std::int64_t week, std::int64_t day) {
  const std::int32_t first = days_from_civil(month_start(year, 1));
  return first - (weekday_of(first) + 1) % 7 + (week - 1) * 7 + day % 7;
}

/// Whatever is missing is as at the start of 1970, and whatever is too large carries over.
LocalSeconds resolve_simply(DateFields& fields) {
  const std::int64_t year = fields.get('G', 1) ? fields.get('y', 1970) : 1 - fields.get('y', 1970);
  const std::int64_t weekday = fields.get('u', fields.get('E', 7));
  std::int64_t days = 0;
  if (fields.has('Y') || (fields.has('w') && !fields.has('d') && !fields.has('D'))) {
    days = day_of_week_date(fields.get('Y', year), fields.get('w', 1), weekday);
  } else if (fields.has('D')) {
    days = hybrid_from_proleptic(days_from_civil(month_start(year, 1))) + fields.get('D') - 1;
  } else {
    days = hybrid_from_proleptic(static_cast<std::int32_t>(
        days_from_civil(month_start(year, fields.get('M', 1))) + fields.get('d', 1) - 1));
  }
  const std::int64_t half_hour = fields.get('K', fields.get('h') == 12 ? 0 : fields.get('h'));
  const std::int64_t hour = fields.has('k') ? (fields.get('k') == 24 ? 0 : fields.get('k'))
                                            : fields.get('H', half_hour + 12 * fields.get('a'));
  return {days * kSecondsPerDay + hour * 3600 + fields.get('m') * 60 + fields.get('s') +
          floor_divide(fields.get('S'), 1000)};
}

std::optional<std::int64_t> resolve_date(DateFields& fields, DateStyle style) {
  if (fields.has('y') && (style != kStrict || fields.has('G'))) {
    const std::int64_t year = fields.take('y');
    if (year < 1 && style != kLenient) return std::nullopt;
    if (!fields.set('u', fields.take('G', fields.get('u', 1) > 0) ? year : 1 - year)) return std::nullopt;
  }
  if (fields.has('u') && fields.has('M') && fields.has('d')) {
    const std::int64_t month = fields.take('M');
    std::int64_t day = fields.take('d');
    const CivilDate start = month_start(fields.take('u'), month);
    if (style != kLenient) {
      const int last = days_in_month(start.year, start.month);
      if (!is_within(month, 1, 12) || !is_within(day, 1, style == kSmart ? 31 : last)) return std::nullopt;
      day = std::min<std::int64_t>(day, last);
    }
    return days_from_civil(start) + day - 1;
  }
  // These leave their fields to be checked against the date, unless it may carry over.
  const auto read = [&](char letter) { return style == kLenient ? fields.take(letter) : fields.get(letter); };
  if (fields.has('u') && fields.has('D')) return days_from_civil(month_start(read('u'), 1)) + read('D') - 1;
  if (fields.has('Y') && fields.has('w') && (fields.has('E') || fields.has('e')))
    return day_of_week_date(read('Y'), read('w'), fields.has('E') ? read('E') : read('e') + 6);
  return std::nullopt;
}

/// Turns the other ways to give an hour into 'H'.
bool resolve_hour(DateFields& fields, DateStyle style) {
  for (const auto& [clock, counted, last] : {std::tuple{'k', 'H', 24}, {'h', 'K', 12}}) {
    if (!fields.has(clock)) continue;
    const std::int64_t hour = fields.take(clock);
    if (style != kLenient && !is_within(hour, style == kStrict, last)) return false;
    if (!fields.set(counted, hour == last ? 0 : hour)) return false;
  }
  if (style != kLenient && !is_within(fields.get('K'), 0, 11)) return false;
  if (fields.has('K') && fields.has('a')) return fields.set('H', fields.take('K') + 12 * fields.take('a'));
  return true;
}

/// A period picks the half of the day, or stands for its own middle. False if 'H' lies outside it.
bool resolve_period(DateFields& fields, DateStyle style) {
  if (!fields.has('B')) return true;
  const DayPeriod period = kDayPeriods[fields.take('B')];
  const auto holds = [&](std::int64_t hour) { return period.holds(hour % 24 * 60 + fields.get('m') % 60); };
  if (fields.has('K') && !fields.has('H')) {
    const std::int64_t hour = fields.take('K');
    return fields.set('H', holds(hour + 12) ? hour + 12 : hour);
  }
  if (!fields.has('H') && !fields.has('m') && style != kStrict) {
    const int middle = (period.start + period.length / 2) % DayPeriod::kMinutesPerDay;
    fields.set('H', middle / 60);
    fields.set('m', middle % 60);
  }
  return style == kLenient || !fields.has('H') || holds(fields.get('H'));
}

/// Reads the time of day into `nanos`, unless the fields give too little of it. False if they are wrong.
bool resolve_time(DateFields& fields, DateStyle style, std::optional<std::int64_t>& nanos) {
  if (!resolve_hour(fields, style) || !resolve_period(fields, style)) return false;
  if (fields.has('A') || fields.has('N')) {
    nanos = fields.get('N', fields.get('A') * 1'000'000);
    return is_within(*nanos, 0, kNanosPerDay - 1);
  }
  const bool is_whole =
      fields.has('H') && (fields.has('m') || !fields.has('s')) && (fields.has('s') || !fields.has('n'));
  const std::int64_t hour = fields.take('H'), minute = fields.take('m'), second = fields.take('s');
  const std::int64_t time =
      hour * kNanosPerHour + minute * kNanosPerMinute + second * kNanosPerSecond + fields.take('n');
  if (is_whole) nanos = time;
  if (!is_whole) fields.take('K'), fields.take('a');
  const bool ends_day = style == kSmart && hour == 24 && time == kNanosPerDay;
  return style == kLenient || ends_day ||
         (is_within(hour, 0, 23) && is_within(minute, 0, 59) && is_within(second, 0, 59));
}

}  // namespace

std::optional<LocalSeconds> resolve_fields(DateFields& fields, DateStyle style) {
  for (const char letter : {'y', 'u', 'Y', 'M'}) {
    if (std::abs(fields.get(letter)) > calendar::kYearLimit) return std::nullopt;
  }
  if (style == kSimple) return resolve_simply(fields);
  const std::optional<std::int64_t> days = resolve_date(fields, style);
  std::optional<std::int64_t> nanos;
  if (!days || !resolve_time(fields, style, nanos)) return std::nullopt;
  while (const char letter = fields.any_letter()) {
    const auto day = static_cast<std::int32_t>(*days);
    const ClockReading reading{day, civil_from_days(day), nanos.value_or(0)};
    if (fields.take(letter) != reading.field(letter, style)) return std::nullopt;
  }
  return LocalSeconds{*days * kSecondsPerDay + floor_divide(nanos.value_or(0), kNanosPerSecond),
                      nanos.has_value()};
}

}  // namespace jaldi
