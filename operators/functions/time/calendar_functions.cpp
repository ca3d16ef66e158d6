#include <cmath>

#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/expression/text_printing.h"
#include "operators/expression/value_text.h"
#include "operators/formats/hybrid_calendar.h"
#include "operators/functions/row_functions.h"
#include "operators/functions/time/date_pattern.h"
#include "runtime/text.h"

// Steps through months and weeks.

namespace jaldi {
namespace {

using enum TypeKind;
using Text = std::string_view;

std::int32_t days_at(const CallRow& row) { return static_cast<std::int32_t>(row.integer(0)); }
bool ends_month(CivilDate date) { return date.day == days_in_month(date.year, date.month); }

/// Hive gives these functions' dates as text.
void give_date_text(CallRow& row, std::int32_t days) {
  std::string& out = row.buffer();
  append_date(days, out);
  row.give_text(out);
}

void add_months(CallRow& row) {
  const auto [days, nanos] = split_timestamp(row.wide(0));
  CivilDate start = civil_from_days(days);
  if (ends_month(start)) start.day = 31;
  const std::int32_t later = days_from_civil(months_later(start, static_cast<std::int32_t>(row.integer(1))));
  if (row.argument_count() == 2) return give_date_text(row, later);
  DatePattern& pattern = row.prepared(2, 1, [&] { return DatePattern(row.text(2), DateStyle::kSimple, {}); });
  pattern.has_julian_days = false;
  row.give_text(pattern.format(midnight_of(later) + nanos));
}

void last_day(CallRow& row) {
  const CivilDate date = civil_from_days(days_at(row));
  give_date_text(row, days_at(row) + days_in_month(date.year, date.month) - date.day);
}

/// 0 for Monday, by two letters, three or all.
std::optional<int> weekday_named(Text name) {
  const std::span<const Text> days = field_names('E').full;
  for (int day = 0; day < 7; ++day) {
    if (equals_ignoring_case(
            name, name.size() == 2 || name.size() == 3 ? days[day].substr(0, name.size()) : days[day]))
      return day;
  }
  return std::nullopt;
}

void next_day(CallRow& row) {
  if (const auto wanted = row.prepared(1, 1, [&] { return weekday_named(row.text(1)); }))
    give_date_text(row, days_at(row) + (*wanted - weekday_of(days_at(row)) + 6) % 7 + 1);
}

/// The first day of the run of so many months, counted from January.
std::int32_t start_of_months(std::int32_t days, int months) {
  const CivilDate date = civil_from_days(days);
  return months == 1 ? days - date.day + 1
                     : days_from_civil({date.year, date.month - (date.month - 1) % months, 1});
}

void truncate_date(CallRow& row) {
  const int months = row.prepared(1, 1, [unit = row.text(1)] {
    if (unit == "MONTH" || unit == "MON" || unit == "MM") return 1;
    if (unit == "QUARTER" || unit == "Q") return 3;
    return unit == "YEAR" || unit == "YYYY" || unit == "YY" ? 12 : 0;
  });
  if (months > 0) give_date_text(row, start_of_months(days_at(row), months));
}

/// What is left over counts in months of 31 days.
struct TimeInMonth {
  int month;
  int day;
  bool ends_month;
  /// Of the day.
  int seconds;
};

[[gnu::always_inline]] inline TimeInMonth time_in_month(CallRow& row, std::size_t argument) {
  const auto compute = [&] {
    const auto [days, nanos] = split_timestamp(row.wide(argument));
    const CivilDate date = civil_from_days(days);
    return TimeInMonth{date.year * 12 + date.month, date.day, ends_month(date),
                       static_cast<int>(nanos / kNanosPerSecond)};
  };
  return row.column(argument).is_flat() ? compute() : row.prepared(argument, 1, compute);
}

void months_between(CallRow& row) {
  constexpr double kSecondsPerMonth = 31 * 86'400, kRounding = 1e8;
  const TimeInMonth end = time_in_month(row, 0), start = time_in_month(row, 1);
  const bool is_whole = end.day == start.day || (start.ends_month && end.ends_month);
  const int seconds = is_whole ? 0 : (end.day - start.day) * 86'400 + end.seconds - start.seconds;
  const double months = end.month - start.month + seconds / kSecondsPerMonth;
  if (row.argument_count() > 2 && !row.integer(2)) return row.give_floating(months);
  row.give_floating(std::copysign(std::floor(std::abs(months) * kRounding + 0.5), months) / kRounding);
}

template <Int128 (*kFloor)(DayAndTime)>
void floor_time(CallRow& row) {
  if (row.type(0).kind() == kTimestamp) return row.give_integer(kFloor(split_timestamp(row.wide(0))));
  const TimeZone& zone = zone_of(row.type(0));
  row.give_integer(zone.to_utc(kFloor(split_timestamp(zone.to_local(row.wide(0))))));
}

template <int kMonths>
Int128 floor_months(DayAndTime time) {
  return midnight_of(start_of_months(time.days, kMonths));
}
Int128 floor_week(DayAndTime time) { return midnight_of(time.days - weekday_of(time.days)); }
template <std::int64_t kUnit>
Int128 floor_clock(DayAndTime time) {
  return midnight_of(time.days) + time.nanos / kUnit * kUnit;
}

std::optional<Type> resolve_floor(Arguments& arguments) {
  const bool fits = arguments.size() == 1 && (arguments[0].type().kind() == kTimestampLocalTz ||
                                              cast_arguments(arguments, std::array{kTimestamp}));
  return fits ? std::optional(arguments[0].type()) : std::nullopt;
}

void legacy_date(CallRow& row) { row.give_integer(proleptic_from_hybrid(days_at(row))); }

void legacy_timestamp(CallRow& row) { row.give_integer(proleptic_from_hybrid_nanos(row.wide(0))); }

void tumbling_window(CallRow& row) {
  const Int128 length = row.wide(1), origin = row.argument_count() == 3 ? row.wide(2) : 0;
  if (length <= 0) throw Error(ErrorCode::kData, "tumbling_window needs an interval above zero");
  row.give_integer(origin + floor_divide(row.wide(0) - origin, length) * length);
}

}  // namespace

void register_calendar_functions(FunctionRegistry& registry) {
  add_row_functions(
      registry,
      {
          {"add_months",
           {kTimestamp, kInt, kString},
           kString,
           add_months,
           "add_months(date, months[, pattern]): the date so many months later, as text. A month's last day "
           "stays the last.",
           1},
          {"last_day", {kDate}, kString, last_day, "last_day(date): the last day of its month, as text."},
          {"next_day",
           {kDate, kString},
           kString,
           next_day,
           "next_day(date, weekday): the first such weekday ('TU', 'Tue', 'Tuesday') after the date, as "
           "text."},
          {"trunc", {kDate, kString}, kString, truncate_date},
          {"months_between",
           {kTimestamp, kTimestamp, kBoolean},
           kDouble,
           months_between,
           "months_between(end, start[, rounded]): the months between two times, by default to 8 digits.",
           1},
          {"datetime_legacy_hybrid_calendar",
           {kDate},
           kDate,
           legacy_date,
           "datetime_legacy_hybrid_calendar(time): the same day as the Julian calendar names it, if it is "
           "before October 1582."},
          {"datetime_legacy_hybrid_calendar", {kTimestamp}, kTimestamp, legacy_timestamp},
          {"tumbling_window",
           {kTimestamp, kIntervalDayTime, kTimestamp},
           kTimestamp,
           tumbling_window,
           "tumbling_window(time, interval[, origin]): the start of the window of that length in which the "
           "time lies.",
           1},
      });
  constexpr std::pair<Text, RowFunction> kFloors[] = {{"year", floor_time<floor_months<12>>},
                                                      {"quarter", floor_time<floor_months<3>>},
                                                      {"month", floor_time<floor_months<1>>},
                                                      {"week", floor_time<floor_week>},
                                                      {"day", floor_time<floor_clock<kNanosPerDay>>},
                                                      {"hour", floor_time<floor_clock<kNanosPerHour>>},
                                                      {"minute", floor_time<floor_clock<kNanosPerMinute>>},
                                                      {"second", floor_time<floor_clock<kNanosPerSecond>>}};
  for (const auto& [unit, function] : kFloors) {
    const std::string name = "floor_" + std::string(unit);
    add_row_function(registry, name, resolve_floor, function,
                     name + "(time): the start of its " + std::string(unit) + ".");
  }
}

}  // namespace jaldi
