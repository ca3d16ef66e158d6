#include "operators/expression/calendar.h"
#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/expression/text_parsing.h"
#include "operators/functions/families.h"

namespace jaldi {
namespace {

using std::int32_t;

constexpr int32_t year(Date date) { return civil_from_days(date.days).year; }
constexpr int32_t month(Date date) { return civil_from_days(date.days).month; }
constexpr int32_t quarter(Date date) { return (month(date) + 2) / 3; }
constexpr int32_t day(Date date) { return civil_from_days(date.days).day; }

constexpr int32_t day_of_week(Date date) { return (weekday_of(date.days) + 1) % 7 + 1; }
constexpr int32_t week_of_year(Date date) { return iso_week_of(date.days).week; }

template <std::int64_t kUnit, int kCycle>
constexpr int32_t clock_field(Timestamp time) {
  return split_timestamp(time.nanos).nanos / kUnit % kCycle;
}

/// Hive also reads a time that has no date.
template <std::int64_t kUnit, int kCycle>
std::optional<int32_t> clock_field_of_text(std::string_view text) {
  const auto nanos = parse_timestamp_or_time(text);
  return nanos ? std::optional(clock_field<kUnit, kCycle>({*nanos})) : std::nullopt;
}

template <std::int64_t kUnit, int kCycle>
constexpr int32_t interval_field(DayTimeInterval interval) {
  return static_cast<int32_t>(interval.nanos / kUnit % kCycle);
}

constexpr int32_t interval_years(YearMonthInterval interval) { return interval.months / 12; }
constexpr int32_t interval_months(YearMonthInterval interval) { return interval.months % 12; }
constexpr int32_t interval_days(DayTimeInterval interval) {
  return static_cast<int32_t>(interval.nanos / kNanosPerDay);
}

constexpr int32_t date_diff(Date end, Date start) { return end.days - start.days; }

template <int kSign>
constexpr Date add_days(Date date, int32_t days) {
  return {date.days + kSign * days};
}

template <int kSign>
constexpr Date move_date(Date date, YearMonthInterval interval) {
  return {days_from_civil(months_later(civil_from_days(date.days), kSign * interval.months))};
}

template <int kSign>
constexpr Timestamp move_time_by_months(Timestamp time, YearMonthInterval interval) {
  const DayAndTime parts = split_timestamp(time.nanos);
  return {midnight_of(move_date<kSign>({parts.days}, interval).days) + parts.nanos};
}

template <int kSign>
constexpr Timestamp move_time(Timestamp time, DayTimeInterval interval) {
  return {time.nanos + kSign * interval.nanos};
}

template <int kSign>
constexpr YearMonthInterval add_year_months(YearMonthInterval left, YearMonthInterval right) {
  return {left.months + kSign * right.months};
}

template <int kSign>
constexpr DayTimeInterval add_day_times(DayTimeInterval left, DayTimeInterval right) {
  return {left.nanos + kSign * right.nanos};
}

constexpr DayTimeInterval time_between(Timestamp end, Timestamp start) { return {end.nanos - start.nanos}; }

template <TypeKind kKind>
Expr rewrite_to_cast(std::vector<Expr>& arguments) {
  return arguments.size() == 1 ? make_cast(arguments[0], kKind) : Expr();
}

/// A DATE and an integer count in days, and an interval may stand before the date that it is added to.
template <int kSign>
Expr rewrite_date_arithmetic(std::vector<Expr>& arguments) {
  if (arguments.size() != 2) return {};
  const Type left = arguments[0].type(), right = arguments[1].type();
  if (left.kind() == TypeKind::kDate && right.is_integer() && right.kind() != TypeKind::kBigInt) {
    return make_call(kSign > 0 ? "date_add" : "date_sub", arguments);
  }
  if (left.kind() == TypeKind::kTimestampLocalTz && is_interval(right))
    return make_cast(make_call(kSign > 0 ? calls::kAdd : calls::kSubtract,
                               {make_cast(arguments[0], TypeKind::kTimestamp), arguments[1]}),
                     left);
  if (kSign > 0 && is_interval(left) && is_date_or_time(right)) std::swap(arguments[0], arguments[1]);
  return {};
}

template <int kSign>
void register_date_operator(FunctionRegistry& registry, std::string_view name) {
  registry.add_rewrite(name, rewrite_date_arithmetic<kSign>, {});
  registry.add<move_date<kSign>>(name);
  registry.add<move_time_by_months<kSign>>(name);
  registry.add<move_time<kSign>>(name);
  registry.add<add_year_months<kSign>>(name);
  registry.add<add_day_times<kSign>>(name);
}

template <std::int64_t kUnit, int kCycle>
void register_clock_field(FunctionRegistry& registry, std::string_view name, std::string_view help) {
  registry.add<clock_field<kUnit, kCycle>>(name, help);
  registry.add<clock_field_of_text<kUnit, kCycle>>(name);
  registry.add<interval_field<kUnit, kCycle>>(name);
}

}  // namespace

void register_date_functions(FunctionRegistry& registry) {
  register_date_operator<1>(registry, calls::kAdd);
  register_date_operator<-1>(registry, calls::kSubtract);
  registry.add<time_between>(calls::kSubtract);

  registry.add<year>("year", "year(date): the year of a date, or the whole years of an interval.");
  registry.add<interval_years>("year");
  registry.add<quarter>("quarter", "quarter(date): the quarter of the year, from 1 to 4.");
  registry.add<month>("month",
                      "month(date): the month of a date from 1 to 12, or the months part of an interval.");
  registry.add<interval_months>("month");
  registry.add<day>("day", "day(date): the day of the month, or the whole days of an interval.");
  registry.add<interval_days>("day");
  registry.add_alias("dayofmonth", "day");
  registry.add<day_of_week>("dayofweek", "dayofweek(date): 1 for Sunday, up to 7 for Saturday.");
  registry.add<week_of_year>("weekofyear", "weekofyear(date): the number of the ISO week.");
  register_clock_field<kNanosPerHour, 24>(registry, "hour", "hour(time): the hour of a time or an interval.");
  register_clock_field<kNanosPerMinute, 60>(registry, "minute",
                                            "minute(time): the minute of a time or an interval.");
  register_clock_field<kNanosPerSecond, 60>(registry, "second",
                                            "second(time): the second of a time or an interval.");

  registry.add<add_days<1>>("date_add",
                            "date_add(date, days): the date so many days later. The days are an INT.");
  registry.add<add_days<-1>>("date_sub",
                             "date_sub(date, days): the date so many days earlier. The days are an INT.");
  registry.add<date_diff>("datediff", "datediff(end, start): the days from the second date to the first.");
  registry.add_rewrite("to_date", rewrite_to_cast<TypeKind::kDate>,
                       "to_date(time): the date of a timestamp or a string.");
  registry.add_rewrite("to_interval_year_month", rewrite_to_cast<TypeKind::kIntervalYearMonth>,
                       "to_interval_year_month(text): the interval that 'y-m' spells.");
  registry.add_rewrite("to_interval_day_time", rewrite_to_cast<TypeKind::kIntervalDayTime>,
                       "to_interval_day_time(text): the interval that 'd h:m:s' spells.");
}

}  // namespace jaldi
