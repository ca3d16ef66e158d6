#include "operators/functions/time/date_pattern.h"

#include "operators/expression/text_printing.h"
#include "operators/formats/hybrid_calendar.h"

namespace jaldi {
namespace {

using Part = DatePattern::Part;
using Text = std::string_view;

constexpr int kAnyDigits = 19;

/// How often DateTimeFormatter lets a letter repeat; 0 if it has no meaning.
int most_repeats(char letter) {
  constexpr std::pair<Text, int> kLimits[] = {
      {"aFW", 1}, {"dHhKkmswV", 2},       {"D", 3}, {"zOv", 4}, {"GMLQqEecXxZB", 5},
      {"S", 9},   {"yuYAnNg", kAnyDigits}};
  for (const auto& [letters, most] : kLimits) {
    if (letters.find(letter) != Text::npos) return most;
  }
  return 0;
}

bool is_valid(const Part& part, DateStyle style) {
  if (style == DateStyle::kSimple) {
    return Text("GyMdkHmsSEDFwWahKzZYuXL").find(part.letter) != Text::npos &&
           (part.letter != 'X' || part.count <= 3);
  }
  return part.count <= most_repeats(part.letter) && !(part.letter == 'V' && part.count == 1) &&
         !(part.letter == 'c' && part.count == 2) &&
         !((part.letter == 'O' || part.letter == 'v') && part.count % 3 != 1) &&
         !(part.letter == 'B' && part.count != 1 && part.count < 4);
}

void set_digits(Part& part) {
  const auto is_one_of = [&](Text letters) { return letters.find(part.letter) != Text::npos; };
  if (is_one_of("GEazZXxOVvB") || (is_one_of("MLQqec") && part.count > 2)) return;
  part.least_digits = part.count;
  const bool is_fixed = is_one_of("Sec") || (part.count == 2 && !is_one_of("DAnNg"));
  part.most_digits = is_fixed ? part.count : part.letter == 'D' && part.count > 1 ? 3 : kAnyDigits;
}

class PatternReader {
 public:
  PatternReader(Text pattern, DateStyle style) : pattern_(pattern), rest_(pattern), style_(style) {}

  std::vector<Part> read() {
    while (!rest_.empty()) {
      const char c = rest_[0];
      if (std::isalpha(static_cast<unsigned char>(c))) {
        read_field();
      } else if (c == '\'') {
        read_quoted();
      } else if (style_ != DateStyle::kSimple && Text("[]{}#").find(c) != Text::npos) {
        read_bracket();
      } else {
        add_text(take(1));
      }
    }
    for (std::size_t i = parts_.size(); i-- > 1;) {
      if (const Part& next = parts_[i]; next.least_digits > 0 && next.least_digits == next.most_digits)
        parts_[i - 1].reserved_digits = next.least_digits + next.reserved_digits;
    }
    return std::move(parts_);
  }

 private:
  Text take(std::size_t size) {
    const Text taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  Text take_run() { return take(rest_.find_first_not_of(rest_[0])); }

  void add_text(Text text) {
    if (parts_.empty() || parts_.back().letter != 0) parts_.emplace_back();
    parts_.back().text += text;
  }

  void read_field() {
    Part part;
    if (rest_[0] == 'p' && style_ != DateStyle::kSimple)
      part.padded_width = static_cast<int>(take_run().size());
    if (rest_.empty()) fail("p must stand before a field");
    const Text run = take_run();
    part.letter = run[0];
    part.count = static_cast<int>(run.size());
    if (!is_valid(part, style_)) fail("'" + std::string(run) + "' is no field");
    set_digits(part);
    parts_.push_back(part);
  }

  void read_quoted() {
    if (rest_.starts_with("''")) return add_text(take(2).substr(1));
    for (take(1);; add_text(take(1))) {
      add_text(take(rest_.find('\'')));
      if (take(1).empty()) fail("a quote is not closed");
      if (!rest_.starts_with('\'')) return;
    }
  }

  void read_bracket() {
    const char c = take(1)[0];
    depth_ += c == '[' ? 1 : -1;
    if ((c != '[' && c != ']') || depth_ < 0) fail(std::string{'\'', c} + "' must be in quotes");
    if (depth_ > kDeepest)
      throw Error(ErrorCode::kLimit, "a date pattern nests more than 100 optional sections");
    parts_.push_back({.letter = c});
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(ErrorCode::kInvalid, "bad date pattern '" + std::string(pattern_) + "': " + cause, {},
                style_ == DateStyle::kSimple
                    ? ""
                    : "SET hive.datetime.formatter=SIMPLE reads patterns as Hive 3 did");
  }

  static constexpr int kDeepest = 100;
  Text pattern_;
  Text rest_;
  DateStyle style_;
  std::vector<Part> parts_;
  int depth_ = 0;
};

void append_number(const Part& part, std::int64_t value, DateStyle style, std::string& out) {
  const bool is_year =
      part.letter == 'y' || part.letter == 'Y' || (part.letter == 'u' && style != DateStyle::kSimple);
  if (is_year && part.count == 2) value = std::abs(value) % 100;
  if (style != DateStyle::kSimple) {
    if (part.letter == 'S') value /= static_cast<std::int64_t>(kPowersOfTen[9 - part.count]);
    if (is_year && part.count >= 4 && value >= kPowersOfTen[part.count]) out += '+';
  }
  if (value < 0) out += '-';
  append_padded(std::abs(value), part.count, out);
}

void append_name(const Part& part, std::int64_t value, DateStyle style, std::string& out) {
  const FieldNames names = field_names(part.letter);
  const bool is_simple = style == DateStyle::kSimple;
  const bool is_full = part.count >= 4 && !(is_simple && part.letter == 'G');
  const Text name = (is_full ? names.full : names.brief)[value - names.first];
  // Of the periods of a day, only midnight and noon have narrow names.
  const std::size_t narrow = part.letter != 'B' || name == "noon" ? 1 : name == "midnight" ? 2 : name.size();
  out += part.count == 5 && !is_simple ? name.substr(0, narrow) : name;
}

void append_offset(const Part& part, int offset, DateStyle style, std::string& out) {
  const int count = part.letter == 'Z' && (style == DateStyle::kSimple || part.count < 4) ? 2 : part.count;
  const bool is_localized = part.letter == 'O' || (part.letter == 'Z' && count == 4);
  if (is_localized) out += "GMT";
  if (offset == 0 && is_localized) return;
  if (offset == 0 && (part.letter == 'X' || (part.letter == 'Z' && count == 5))) return void(out += 'Z');
  std::string text = offset_text(offset).substr(0, count <= 3 && !is_localized ? 6 : 9);
  if (count == 1 && (text.ends_with(":00") || style == DateStyle::kSimple)) text.resize(3);
  if (is_localized && count == 1 && text[1] == '0') text.erase(1, 1);
  if (!is_localized && count != 3 && count != 5) std::erase(text, ':');
  out += text;
}

/// A recent instant at which the zone kept no summer time.
std::int64_t in_standard_time(const TimeZone& zone) {
  constexpr std::int64_t kJanuary2024 = 1'705'000'000, kJuly2024 = 1'721'000'000;
  return zone.offset_at(kJanuary2024) <= zone.offset_at(kJuly2024) ? kJanuary2024 : kJuly2024;
}

/// The tz database gives many zones only a number, and every zone "LMT" before its first standard time.
std::string zone_name(const TimeZone& zone, std::int64_t seconds, bool full) {
  if (zone.abbreviation_at(seconds) == "LMT") seconds = in_standard_time(zone);
  const std::string brief = zone.abbreviation_at(seconds);
  const bool is_number = brief != zone.id() && (brief[0] == '+' || brief[0] == '-');
  const int offset = zone.offset_at(seconds);
  for (const ZoneName& name : zone_names()) {
    if ((is_number ? name.region == zone.id() : name.brief == brief) && name.offset_minutes * 60 == offset)
      return std::string(full ? name.full : name.brief);
  }
  if (!full) return is_number ? "GMT" + offset_text(offset) : brief;
  throw Error(ErrorCode::kUnsupported, "the full name of the time zone " + zone.id() + " is not known");
}

}  // namespace

DatePattern::DatePattern(Text pattern, DateStyle date_style, TimeZone time_zone)
    : parts(PatternReader(pattern, date_style).read()), style(date_style), zone(std::move(time_zone)) {
  layout_.emplace();
  for (const Part& part : parts) {
    layout_->add_text(part.text);
    const char letter = part.letter == 'u' && style != DateStyle::kSimple ? 'y' : part.letter;
    if (letter == 0 || (part.padded_width == 0 && layout_->add_field(letter, part.count))) continue;
    layout_.reset();
    break;
  }
}

std::optional<int> DatePattern::early_offset(std::int64_t seconds) const {
  constexpr std::int64_t kStartOf1900 = -2'208'988'800;
  if (style != DateStyle::kSimple || seconds >= kStartOf1900) return std::nullopt;
  return zone.offset_at(in_standard_time(zone));
}

Text DatePattern::format(Int128 instant) {
  const std::int64_t seconds = whole_seconds(instant);
  if (const auto text = layout_ ? layout_->format(seconds + zone.offset_at(seconds)) : std::nullopt)
    return *text;
  text_.clear();
  format_parts(instant, text_);
  return text_;
}

void DatePattern::format_parts(Int128 instant, std::string& out) const {
  const std::int64_t seconds = whole_seconds(instant);
  const int offset = early_offset(seconds).value_or(zone.offset_at(seconds));
  const auto [days, nanos] = split_timestamp(instant + offset * kNanosPerSecond);
  const bool is_hybrid = style == DateStyle::kSimple && has_julian_days;
  const ClockReading reading{days, civil_from_days(is_hybrid ? proleptic_from_hybrid(days) : days), nanos};
  for (const Part& part : parts) {
    const std::size_t start = out.size();
    if (part.least_digits > 0) {
      append_number(part, reading.field(part.letter, style), style, out);
    } else if (part.letter == 0 || part.letter == '[' || part.letter == ']') {
      for (const char c : part.text) out += c;
    } else if (part.letter == 'z' || part.letter == 'V') {
      out += part.letter == 'V' ? zone.id() : zone_name(zone, seconds, part.count >= 4);
    } else if (part.letter == 'v') {
      const std::string standard = zone_name(zone, in_standard_time(zone), part.count >= 4);
      out += without_season(standard);
    } else if (Text("ZXxO").find(part.letter) != Text::npos) {
      append_offset(part, offset, style, out);
    } else {
      const bool is_weekday = part.letter == 'e' || part.letter == 'c';
      append_name(part, reading.field(is_weekday ? 'E' : part.letter, style), style, out);
    }
    if (std::cmp_less(out.size() - start, part.padded_width))
      out.insert(start, part.padded_width - (out.size() - start), ' ');
  }
}

// Weeks start on Sunday, and belong to the year of their Saturday.
std::int64_t ClockReading::field(char letter, DateStyle style) const {
  constexpr std::int64_t kNanosPerMilli = 1'000'000, kModifiedJulianDayOf1970 = 40'587;
  const bool is_simple = style == DateStyle::kSimple;
  const auto hour = [&] { return nanos / kNanosPerHour; };
  const auto since_sunday = [&] { return (weekday_of(days) + 1) % 7; };
  const auto saturday = [&] { return days - since_sunday() + 6; };
  switch (letter) {
    case 'y': return date.year > 0 ? date.year : 1 - date.year;
    case 'u': return is_simple ? weekday_of(days) + 1 : date.year;
    case 'G': return date.year > 0;
    case 'M':
    case 'L': return date.month;
    case 'Q':
    case 'q': return (date.month + 2) / 3;
    case 'd': return date.day;
    case 'D': return day_of_year(date);
    case 'g': return days + kModifiedJulianDayOf1970;
    case 'E': return weekday_of(days) + 1;
    case 'e':
    case 'c': return since_sunday() + 1;
    case 'F': return (is_simple ? (date.day - 1) / 7 : (date.day - 1) % 7) + 1;
    case 'Y': return civil_from_days(saturday()).year;
    case 'w': return (day_of_year(civil_from_days(saturday())) + 6) / 7;
    case 'W': return (date.day - since_sunday() + 12) / 7;
    case 'a': return hour() / 12;
    case 'B': {
      const std::int64_t minute = nanos / kNanosPerMinute;
      return std::ranges::find_if(kDayPeriods,
                                  [&](const DayPeriod& period) { return period.holds(minute); }) -
             std::begin(kDayPeriods);
    }
    case 'H': return hour();
    case 'k': return (hour() + 23) % 24 + 1;
    case 'K': return hour() % 12;
    case 'h': return (hour() + 11) % 12 + 1;
    case 'm': return nanos / kNanosPerMinute % 60;
    case 's': return nanos / kNanosPerSecond % 60;
    case 'S': return nanos % kNanosPerSecond / (is_simple ? kNanosPerMilli : 1);
    case 'n': return nanos % kNanosPerSecond;
    case 'A': return nanos / kNanosPerMilli;
    default: return nanos;
  }
}

FieldNames field_names(char letter) {
  static constexpr Text kMonths[] = {"January", "February", "March",     "April",   "May",      "June",
                                     "July",    "August",   "September", "October", "November", "December"};
  static constexpr Text kBriefMonths[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                          "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  static constexpr Text kDays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                   "Friday", "Saturday", "Sunday"};
  static constexpr Text kBriefDays[] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
  static constexpr Text kQuarters[] = {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"};
  static constexpr Text kBriefQuarters[] = {"Q1", "Q2", "Q3", "Q4"};
  static constexpr Text kEras[] = {"Before Christ", "Anno Domini"}, kBriefEras[] = {"BC", "AD"};
  static constexpr Text kHalves[] = {"AM", "PM"};
  static constexpr Text kPeriods[] = {"midnight",         "noon",           "in the morning",
                                      "in the afternoon", "in the evening", "at night"};
  switch (letter) {
    case 'B': return {kPeriods, kPeriods, 0};
    case 'M':
    case 'L': return {kMonths, kBriefMonths};
    case 'Q':
    case 'q': return {kQuarters, kBriefQuarters};
    case 'G': return {kEras, kBriefEras, 0};
    case 'a': return {kHalves, kHalves, 0};
    default: return {kDays, kBriefDays};
  }
}

std::string without_season(Text name) {
  std::string generic(name);
  if (const std::size_t at = name.find("Standard "); at != Text::npos)
    return generic.erase(at, Text("Standard ").size());
  if (name.size() > 2 && name.ends_with("ST")) generic.erase(name.size() - 2, 1);
  return generic;
}

std::span<const ZoneName> zone_names() {
  static constexpr ZoneName kNames[] = {
      {"UTC", "Coordinated Universal Time", "UTC", 0},
      {"GMT", "Greenwich Mean Time", "GMT", 0},
      {"PST", "Pacific Standard Time", "America/Los_Angeles", -480},
      {"PDT", "Pacific Daylight Time", "America/Los_Angeles", -420},
      {"MST", "Mountain Standard Time", "America/Denver", -420},
      {"MDT", "Mountain Daylight Time", "America/Denver", -360},
      {"CST", "Central Standard Time", "America/Chicago", -360},
      {"CDT", "Central Daylight Time", "America/Chicago", -300},
      {"EST", "Eastern Standard Time", "America/New_York", -300},
      {"EDT", "Eastern Daylight Time", "America/New_York", -240},
      {"AKST", "Alaska Standard Time", "America/Anchorage", -540},
      {"AKDT", "Alaska Daylight Time", "America/Anchorage", -480},
      {"HST", "Hawaii-Aleutian Standard Time", "Pacific/Honolulu", -600},
      {"BRT", "Brasilia Standard Time", "America/Sao_Paulo", -180},
      {"BST", "British Summer Time", "Europe/London", 60},
      {"CET", "Central European Standard Time", "Europe/Paris", 60},
      {"CEST", "Central European Summer Time", "Europe/Paris", 120},
      {"EET", "Eastern European Standard Time", "Europe/Bucharest", 120},
      {"EEST", "Eastern European Summer Time", "Europe/Bucharest", 180},
      {"MSK", "Moscow Standard Time", "Europe/Moscow", 180},
      {"IST", "India Standard Time", "Asia/Kolkata", 330},
      {"ICT", "Indochina Time", "Asia/Bangkok", 420},
      {"CST", "China Standard Time", "Asia/Shanghai", 480},
      {"SGT", "Singapore Standard Time", "Asia/Singapore", 480},
      {"HKT", "Hong Kong Standard Time", "Asia/Hong_Kong", 480},
      {"JST", "Japan Standard Time", "Asia/Tokyo", 540},
      {"KST", "Korean Standard Time", "Asia/Seoul", 540},
      {"AEST", "Australian Eastern Standard Time", "Australia/Sydney", 600},
      {"AEDT", "Australian Eastern Daylight Time", "Australia/Sydney", 660},
      {"NZST", "New Zealand Standard Time", "Pacific/Auckland", 720},
      {"NZDT", "New Zealand Daylight Time", "Pacific/Auckland", 780},
  };
  return kNames;
}

}  // namespace jaldi
