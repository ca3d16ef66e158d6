#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/expression/text_parsing.h"
#include "operators/functions/row_functions.h"
#include "operators/functions/time/date_pattern.h"
#include "operators/functions/time/sql_date_format.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

// Times to text and back, and between zones. Binding adds what a call needs of its context as further
// arguments: the zone, the style of patterns, and this year.

namespace jaldi {
namespace {

using enum TypeKind;
using Text = std::string_view;

constexpr std::array<Text, 4> kStyleNames{"SMART", "STRICT", "LENIENT", "SIMPLE"};

Expr zone_argument(const CallContext& context) {
  const std::string zone = context.time_zone();
  return Expr::string(zone.empty() ? "LOCAL" : zone);
}

Expr style_argument(const CallContext& context) {
  const std::string formatter = to_upper(context.settings.get(settings::kDateFormatter));
  return Expr::string(formatter == "SIMPLE" ? formatter
                                            : to_upper(context.settings.get(settings::kDateResolverStyle)));
}

Expr year_argument(const CallContext& context) {
  const auto days = std::chrono::floor<std::chrono::days>(context.now.time_since_epoch()).count();
  return Expr::integer(civil_from_days(static_cast<std::int32_t>(days)).year);
}

bool is_simple(const CallContext& context) { return style_argument(context).value().as_string() == "SIMPLE"; }

/// From arguments 1 to 3.
DatePattern pattern_of(const CallRow& row) {
  const auto* style = std::ranges::find(kStyleNames, row.text(3));
  if (style == kStyleNames.end())
    throw Error(ErrorCode::kInvalid, "'" + std::string(row.text(3)) + "' is no style of date patterns");
  return {row.text(1), static_cast<DateStyle>(style - kStyleNames.begin()), TimeZone::named(row.text(2))};
}

/// None if it is malformed, for the functions that Hive then lets give NULL.
std::optional<DatePattern>& lenient_pattern(CallRow& row) {
  return row.prepared(1, 3, [&]() -> std::optional<DatePattern> {
    try {
      return pattern_of(row);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kInvalid) throw;
      return std::nullopt;
    }
  });
}

void from_unixtime(CallRow& row) {
  constexpr std::int64_t kMostSeconds = std::int64_t{calendar::kYearLimit} * 365 * 86'400;
  const std::int64_t seconds = row.integer(0);
  if (seconds > kMostSeconds || seconds < -kMostSeconds)
    throw Error(ErrorCode::kData, "from_unixtime: " + std::to_string(seconds) + " seconds is past any date");
  row.give_text(
      row.prepared(1, 3, [&] { return pattern_of(row); }).format(Int128{seconds} * kNanosPerSecond));
}

Expr rewrite_from_unixtime(Arguments& arguments, const CallContext& context) {
  if (arguments.size() == 1)
    arguments.push_back(Expr::string(is_simple(context) ? "yyyy-MM-dd HH:mm:ss" : "uuuu-MM-dd HH:mm:ss"));
  if (arguments.size() == 2)
    arguments.insert(arguments.end(), {zone_argument(context), style_argument(context)});
  return {};
}

void date_format(CallRow& row) {
  std::optional<DatePattern>& pattern = lenient_pattern(row);
  const auto time = row.type(0).is_text() ? parse_timestamp_or_time(row.text(0)) : row.wide(0);
  if (pattern && time) row.give_text(pattern->format(pattern->zone.to_utc(*time)));
}

Expr rewrite_date_format(Arguments& arguments, const CallContext& context) {
  if (arguments.size() == 2 && !arguments[0].type().is_numeric())
    arguments.insert(arguments.end(), {zone_argument(context), style_argument(context)});
  return {};
}

void seconds_of_pattern(CallRow& row) {
  std::optional<DatePattern>& pattern = lenient_pattern(row);
  if (const auto seconds =
          pattern ? pattern->parse(row.text(0), static_cast<int>(row.integer(4))) : std::nullopt)
    row.give_integer(*seconds);
}

/// Of a TIMESTAMP, or of a text that has a date and a time.
void seconds_of_time(CallRow& row) {
  constexpr std::size_t kIsoMinutesSize = 16;
  std::optional<Int128> time;
  if (!row.type(0).is_text()) {
    time = row.wide(0);
  } else if (const Text text = row.text(0); text.size() == kIsoMinutesSize && text[10] == 'T') {
    time = parse_timestamp(std::string(text) + ":00");
  } else if (text.find(':') != Text::npos) {
    time = parse_timestamp(text);
  }
  if (!time) return;
  const std::int64_t local = whole_seconds(*time);
  row.give_integer(local -
                   row.prepared(1, 1, [&] { return TimeZone::named(row.text(1)); }).offset_of_local(local));
}

void seconds_of_instant(CallRow& row) { row.give_integer(whole_seconds(row.wide(0))); }
void epoch_milli(CallRow& row) { row.give_integer(floor_divide(row.wide(0), 1'000'000)); }

std::optional<Type> resolve_instant(Arguments& arguments) {
  const bool fits = arguments.size() == 1 && arguments[0].type().kind() == kTimestampLocalTz;
  return fits ? std::optional<Type>(kBigInt) : std::nullopt;
}

Expr rewrite_unix_timestamp(Arguments& arguments, const CallContext& context) {
  if (arguments.empty()) {
    const auto now = std::chrono::floor<std::chrono::seconds>(context.now.time_since_epoch());
    return Expr::literal(Value::integer(now.count()), kBigInt);
  }
  const Type type = arguments[0].type();
  if (arguments.size() > 2 || !(type.is_text() || is_date_or_time(type) || type.kind() == kVoid)) return {};
  if (type.kind() == kTimestampLocalTz) return make_call("instant_seconds", {arguments[0]});
  if (!type.is_text() || (arguments.size() == 1 && !is_simple(context)))
    return make_call("local_seconds", {arguments[0], zone_argument(context)});
  if (arguments.size() == 1) arguments.push_back(Expr::string("yyyy-MM-dd HH:mm:ss"));
  arguments.insert(arguments.end(),
                   {zone_argument(context), style_argument(context), year_argument(context)});
  return {};
}

/// Java's old three-letter ids count too.
TimeZone zone_of_any_id(Text id) {
  constexpr std::pair<Text, Text> kOldIds[] = {{"ACT", "Australia/Darwin"},
                                               {"AET", "Australia/Sydney"},
                                               {"AGT", "America/Argentina/Buenos_Aires"},
                                               {"ART", "Africa/Cairo"},
                                               {"AST", "America/Anchorage"},
                                               {"BET", "America/Sao_Paulo"},
                                               {"BST", "Asia/Dhaka"},
                                               {"CAT", "Africa/Harare"},
                                               {"CNT", "America/St_Johns"},
                                               {"CST", "America/Chicago"},
                                               {"CTT", "Asia/Shanghai"},
                                               {"EAT", "Africa/Addis_Ababa"},
                                               {"ECT", "Europe/Paris"},
                                               {"EST", "-05:00"},
                                               {"HST", "-10:00"},
                                               {"IET", "America/Indiana/Indianapolis"},
                                               {"IST", "Asia/Kolkata"},
                                               {"JST", "Asia/Tokyo"},
                                               {"MIT", "Pacific/Apia"},
                                               {"MST", "-07:00"},
                                               {"NET", "Asia/Yerevan"},
                                               {"NST", "Pacific/Auckland"},
                                               {"PLT", "Asia/Karachi"},
                                               {"PNT", "America/Phoenix"},
                                               {"PRT", "America/Puerto_Rico"},
                                               {"PST", "America/Los_Angeles"},
                                               {"SST", "Pacific/Guadalcanal"},
                                               {"VST", "Asia/Ho_Chi_Minh"}};
  for (const auto& [old, current] : kOldIds) id = id == old ? current : id;
  if (auto zone = TimeZone::find(id)) return *zone;
  throw Error(ErrorCode::kData, "unknown time zone '" + std::string(id) + "'");
}

const TimeZone& other_zone(CallRow& row) {
  return row.prepared(1, 1, [&] { return zone_of_any_id(row.text(1)); });
}
void from_utc(CallRow& row) { row.give_integer(other_zone(row).to_local(row.wide(0))); }
void to_utc(CallRow& row) { row.give_integer(other_zone(row).to_utc(row.wide(0))); }

Expr rewrite_number_as_time(Arguments& arguments) {
  if (arguments.size() == 2 && arguments[0].type().is_numeric())
    arguments[0] = make_cast(arguments[0], kTimestamp);
  return {};
}

void print_with_format(CallRow& row) {
  std::string& out = row.buffer();
  row.prepared(1, 1, [&] { return SqlDateFormat(row.text(1), false); }).format(row.wide(0), out);
  row.give_text(out);
}

void parse_with_format(CallRow& row) {
  const auto& format = row.prepared(1, 1, [&] { return SqlDateFormat(row.text(1), true); });
  if (const auto time = format.parse(row.text(0), static_cast<int>(row.integer(2)))) row.give_integer(*time);
}

/// cast_format(value, pattern, a NULL of the wanted type) is what CAST ... FORMAT is parsed as.
Expr rewrite_cast_format(Arguments& arguments, const CallContext& context) {
  if (arguments.size() != 3) return {};
  const Type from = arguments[0].type(), to = arguments[2].type();
  const auto is_plain_time = [](const Type& type) {
    return type.kind() == kDate || type.kind() == kTimestamp;
  };
  if (from.kind() == kVoid) return arguments[2];
  if (!(is_plain_time(from) && to.is_text()) && !(from.is_text() && is_plain_time(to))) {
    throw Error(ErrorCode::kType, "CAST with FORMAT converts between text and DATE or TIMESTAMP, not " +
                                      from.to_string() + " to " + to.to_string());
  }
  if (is_text_literal(arguments[1])) SqlDateFormat(arguments[1].value().as_string(), from.is_text());
  return make_cast(fold_if_constant(to.is_text() ? make_call("print_time", {arguments[0], arguments[1]})
                                                 : make_call("parse_time", {arguments[0], arguments[1],
                                                                            year_argument(context)})),
                   to);
}

}  // namespace

void register_time_text_functions(FunctionRegistry& registry) {
  registry.add_rewrite(
      "from_unixtime", rewrite_from_unixtime,
      "from_unixtime(seconds[, pattern]): the local time so many seconds after 1970, as text.");
  registry.add_rewrite(
      "unix_timestamp", rewrite_unix_timestamp,
      "unix_timestamp([time[, pattern]]): the seconds since 1970 of a local time, or of now; NULL if "
      "the text does not fit the pattern.");
  registry.add_rewrite("date_format", rewrite_date_format,
                       "date_format(time, pattern): the time as text; NULL if the pattern is malformed.");
  registry.add_rewrite(
      "from_utc_timestamp", rewrite_number_as_time,
      "from_utc_timestamp(time, zone): what the zone's clocks show when UTC's show this time.");
  registry.add_rewrite(
      "to_utc_timestamp", rewrite_number_as_time,
      "to_utc_timestamp(time, zone): what UTC's clocks show when the zone's show this time.");
  registry.add_rewrite(
      "cast_format", rewrite_cast_format,
      "CAST(a AS type FORMAT pattern): text to a DATE or TIMESTAMP, or back, by a pattern of SQL:2016.");
  add_row_function(registry, "instant_seconds", resolve_instant, seconds_of_instant, {});
  add_row_function(registry, "to_epoch_milli", resolve_instant, epoch_milli,
                   "to_epoch_milli(time): the milliseconds since 1970, with a TIMESTAMP taken as UTC.");
  add_row_functions(
      registry,
      {
          {"from_unixtime", {kBigInt, kString, kString, kString}, kString, from_unixtime},
          {"unix_timestamp", {kString, kString, kString, kString, kInt}, kBigInt, seconds_of_pattern},
          {"local_seconds", {kTimestamp, kString}, kBigInt, seconds_of_time},
          {"local_seconds", {kString, kString}, kBigInt, seconds_of_time},
          {"date_format", {kTimestamp, kString, kString, kString}, kString, date_format},
          {"date_format", {kString, kString, kString, kString}, kString, date_format},
          {"from_utc_timestamp", {kTimestamp, kString}, kTimestamp, from_utc},
          {"to_utc_timestamp", {kTimestamp, kString}, kTimestamp, to_utc},
          {"to_epoch_milli", {kTimestamp}, kBigInt, epoch_milli},
          {"print_time", {kTimestamp, kString}, kString, print_with_format},
          {"parse_time", {kString, kString, kInt}, kTimestamp, parse_with_format},
      });
  registry.add_alias("to_unix_timestamp", "unix_timestamp");
}

}  // namespace jaldi
