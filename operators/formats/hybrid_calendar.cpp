#include "operators/formats/hybrid_calendar.h"

#include "operators/expression/calendar.h"

namespace jaldi {
namespace {

// Years start in March here, so that the leap day comes last.
constexpr std::int64_t kJulianMarchOfYearZero = -719'470;
constexpr std::int64_t kDaysPerFourYears = 1461;

Int128 with_day_converted(Int128 nanos, std::int32_t (*convert)(std::int32_t)) {
  if (nanos >= midnight_of(kFirstGregorianDay)) return nanos;
  const DayAndTime time = split_timestamp(nanos);
  return midnight_of(convert(time.days)) + time.nanos;
}

std::int64_t first_second_of(std::int32_t year, int month) {
  return whole_seconds(midnight_of(days_from_civil({year, month, 1})));
}

}  // namespace

std::int32_t proleptic_from_hybrid(std::int32_t days) {
  if (days >= kFirstGregorianDay) return days;
  const std::int64_t elapsed = days - kJulianMarchOfYearZero;
  const std::int64_t year = floor_divide(4 * elapsed + 3, kDaysPerFourYears);
  const std::int64_t day_of_year = elapsed - floor_divide(year * kDaysPerFourYears, 4);
  return static_cast<std::int32_t>(days_from_civil({static_cast<std::int32_t>(year), 3, 1}) + day_of_year);
}

std::int32_t hybrid_from_proleptic(std::int32_t days) {
  if (days >= kFirstGregorianDay) return days;
  const CivilDate date = civil_from_days(days);
  const std::int32_t year = date.year - (date.month <= 2 ? 1 : 0);
  const std::int64_t day_of_year = days - days_from_civil({year, 3, 1});
  return static_cast<std::int32_t>(kJulianMarchOfYearZero + floor_divide(year * kDaysPerFourYears, 4) +
                                   day_of_year);
}

Int128 proleptic_from_hybrid_nanos(Int128 nanos) { return with_day_converted(nanos, proleptic_from_hybrid); }
Int128 hybrid_from_proleptic_nanos(Int128 nanos) { return with_day_converted(nanos, hybrid_from_proleptic); }

OldJavaZone::OldJavaZone(TimeZone zone)
    : zone_(std::move(zone)),
      standard_offset_(
          std::min(zone_.offset_at(first_second_of(2037, 1)), zone_.offset_at(first_second_of(2037, 7)))) {}

int OldJavaZone::offset_at(std::int64_t utc_seconds) const {
  return utc_seconds < first_second_of(1900, 1) ? standard_offset_ : zone_.offset_at(utc_seconds);
}

}  // namespace jaldi
