#include "operators/functions/time/sql_date_format.h"

#include "operators/expression/text_parsing.h"
#include "operators/expression/text_printing.h"
#include "operators/functions/time/date_pattern.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using Text = std::string_view;
using Token = SqlDateFormat::Token;
using enum SqlDateFormat::Field;

constexpr Text kSeparators = "-: ./;',";

struct Spelling {
  Text text;
  SqlDateFormat::Field field;
  std::size_t width;
  bool is_name = false;
};

/// No spelling comes after one that starts it.
constexpr Spelling kSpellings[] = {{"yyyy", kYear, 4},
                                   {"yyy", kYear, 3},
                                   {"yy", kYear, 2},
                                   {"y", kYear, 1},
                                   {"rrrr", kYear, 4},
                                   {"rr", kYear, 2},
                                   {"month", kMonth, 9, true},
                                   {"mon", kMonth, 3, true},
                                   {"mm", kMonth, 2},
                                   {"mi", kMinute, 2},
                                   {"day", kIsoWeekday, 9, true},
                                   {"dy", kIsoWeekday, 3, true},
                                   {"ddd", kDayOfYear, 3},
                                   {"dd", kDay, 2},
                                   {"d", kWeekday, 1},
                                   {"hh12", kHour12, 2},
                                   {"hh24", kHour24, 2},
                                   {"hh", kHour12, 2},
                                   {"sssss", kSecondOfDay, 5},
                                   {"ss", kSecond, 2},
                                   {"ff", kFraction, 9},
                                   {"a.m.", kHalfOfDay, 4},
                                   {"p.m.", kHalfOfDay, 4},
                                   {"am", kHalfOfDay, 2},
                                   {"pm", kHalfOfDay, 2},
                                   {"ww", kWeekOfYear, 2},
                                   {"w", kWeekOfMonth, 1},
                                   {"q", kQuarter, 1},
                                   {"iyyy", kIsoYear, 4},
                                   {"iyy", kIsoYear, 3},
                                   {"iy", kIsoYear, 2},
                                   {"iw", kIsoWeek, 2},
                                   {"id", kIsoWeekday, 2},
                                   {"i", kIsoYear, 1},
                                   {"tzh", kZoneHour, 2},
                                   {"tzm", kZoneMinute, 2},
                                   {"t", kText, 1},
                                   {"z", kText, 1}};

bool skip_word(Text& rest, Text word) {
  if (!equals_ignoring_case(rest.substr(0, word.size()), word)) return false;
  rest.remove_prefix(word.size());
  return true;
}

Text take_while_in(Text& rest, Text characters, std::size_t most = Text::npos) {
  const Text taken = rest.substr(0, std::min(most, rest.find_first_not_of(characters)));
  rest.remove_prefix(taken.size());
  return taken;
}

std::optional<Token> take_token(Text& rest) {
  if (const Text run = take_while_in(rest, kSeparators); !run.empty())
    return Token{kSeparator, std::string(run)};
  if (skip_word(rest, "\"")) {
    Token quoted{kText};
    for (; !rest.empty() && rest[0] != '"'; rest.remove_prefix(1)) {
      if (rest.starts_with("\\\"")) rest.remove_prefix(1);
      if (rest[0] != '\\') quoted.text += rest[0];
    }
    return skip_word(rest, "\"") ? std::optional(quoted) : std::nullopt;
  }
  for (const Spelling& spelling : kSpellings) {
    Token token{spelling.field, std::string(rest.substr(0, spelling.text.size())), spelling.width,
                spelling.is_name};
    if (!skip_word(rest, spelling.text)) continue;
    if (token.field == kText) token.text = to_upper(token.text);
    if (const Text digit = take_while_in(rest, "123456789", token.field == kFraction); !digit.empty()) {
      token.text += digit;
      token.width = digit[0] - '0';
    }
    return token;
  }
  return std::nullopt;
}

/// Empty if the tokens name one time.
Text obstacle_to_parsing(std::span<const Token> tokens) {
  std::array<int, static_cast<int>(kText) + 1> counts{};
  for (const Token& token : tokens) ++counts[static_cast<int>(token.field)];
  const auto has = [&](auto... fields) { return (counts[static_cast<int>(fields)] || ...); };
  if (has(kQuarter, kWeekday, kWeekOfYear, kWeekOfMonth)) return "Q, D, W and WW can only be printed";
  if (*std::max_element(counts.begin(), counts.begin() + static_cast<int>(kSeparator)) > 1)
    return "it has a field twice";
  if (has(kIsoYear, kIsoWeek, kIsoWeekday)) {
    if (has(kYear, kMonth, kDay, kDayOfYear)) return "it mixes ISO weeks or weekdays with other dates";
    if (!has(kIsoYear) || !has(kIsoWeek) || !has(kIsoWeekday)) return "it needs IYYY, IW and ID together";
  } else if (!has(kYear) || (has(kDayOfYear) ? has(kMonth, kDay) : !has(kMonth) || !has(kDay))) {
    return "it needs a year, and either DDD or a month and a day";
  }
  if ((has(kHalfOfDay) && !has(kHour12)) || (has(kHour12) && has(kHour24)) ||
      (has(kSecondOfDay) && has(kHour12, kHour24, kMinute, kSecond)) ||
      (has(kZoneMinute) && !has(kZoneHour))) {
    return "its fields of the time do not go together";
  }
  return {};
}

std::int64_t value_of(SqlDateFormat::Field field, const ClockReading& time) {
  const auto letter = [&](char c) { return time.field(c, DateStyle::kSmart); };
  switch (field) {
    case kYear: return time.date.year;
    case kIsoYear: return iso_week_of(time.days).year;
    case kIsoWeek: return iso_week_of(time.days).week;
    case kSecondOfDay: return time.nanos / kNanosPerSecond;
    case kWeekOfYear: return (letter('D') + 6) / 7;
    case kWeekOfMonth: return (time.date.day + 6) / 7;
    // The letters of Java's patterns, in the order of the fields.
    default: return letter(" MdD  EhHms na  Qe"[static_cast<int>(field)]);
  }
}

/// In the case that the token is written in.
std::string name_of(const Token& token, std::int64_t value) {
  std::string name(field_names(token.field == kMonth ? 'M' : 'E').full[value - 1].substr(0, token.width));
  if (!token.is_unpadded) name.resize(token.width, ' ');
  return token.text[0] >= 'a' ? to_lower(name) : token.text[1] < 'a' ? to_upper(name) : name;
}

std::string text_of(const Token& token, std::int64_t value) {
  if (token.is_name) return name_of(token, value);
  if (token.field == kHalfOfDay) {
    const std::string half = std::string(value ? "p" : "a") + (token.width == 2 ? "m" : ".m.");
    return token.text[0] < 'a' ? to_upper(half) : half;
  }
  std::string digits;
  append_padded(std::abs(value), 9, digits);
  digits =
      token.field == kFraction ? digits.substr(0, token.width) : digits.substr(digits.size() - token.width);
  if (token.field == kFraction && token.text.size() == 2) digits.erase(digits.find_last_not_of('0') + 1);
  if (token.field != kFraction && token.is_unpadded) digits.erase(0, digits.find_first_not_of('0'));
  return digits.empty() ? "0" : digits;
}

std::int64_t whole_year(const Token& token, Text digits, int this_year) {
  const std::int64_t given = *parse_integer(digits);
  const std::int64_t year = this_year - this_year % static_cast<int>(kPowersOfTen[digits.size()]) + given;
  const bool is_rounded = (token.text[0] | 0x20) == 'r' && digits.size() == 2;
  return is_rounded ? year + 100 * ((this_year % 100 >= 50) - (given >= 50)) : year;
}

std::optional<std::int64_t> take_value(const Token& token, Text& rest, bool is_exact, int this_year) {
  if (token.is_name) {
    const FieldNames names = field_names(token.field == kMonth ? 'M' : 'E');
    for (std::size_t i = 0; i < names.full.size(); ++i) {
      if (skip_word(rest, names.full[i].substr(0, token.width))) return i + 1;
    }
    return std::nullopt;
  }
  if (token.field == kHalfOfDay) {
    for (const Text half : {"am", "pm", "a.m.", "p.m."}) {
      if ((!is_exact || half.size() == token.width) && skip_word(rest, half)) return half[0] == 'p';
    }
    return std::nullopt;
  }
  if (token.field == kZoneHour) take_while_in(rest, "+-", 1);
  const Text digits = take_while_in(rest, "0123456789", token.width);
  const bool may_be_short = !is_exact || token.is_unpadded || token.field == kFraction;
  if (digits.empty() || (!may_be_short && digits.size() != token.width)) return std::nullopt;
  if (token.field == kYear || token.field == kIsoYear) return whole_year(token, digits, this_year);
  return *parse_integer(digits) *
         static_cast<int>(kPowersOfTen[token.field == kFraction ? 9 - digits.size() : 0]);
}

/// By field; -1 for those that were not read.
using FieldValues = std::array<std::int64_t, static_cast<int>(kQuarter)>;

std::optional<Int128> timestamp_of(const FieldValues& values, std::span<const Token> tokens) {
  const auto get = [&](SqlDateFormat::Field field, int otherwise = 0) {
    const std::int64_t value = values[static_cast<int>(field)];
    return value < 0 ? otherwise : static_cast<std::int32_t>(value);
  };
  std::int32_t days =
      days_from_civil({get(kYear), std::clamp(get(kMonth), 1, 12), get(kDay, get(kDayOfYear))});
  if (get(kIsoYear, -1) >= 0) {
    const std::int32_t in_first_week = days_from_civil({get(kIsoYear), 1, 4});
    days = in_first_week - weekday_of(in_first_week) + 7 * (get(kIsoWeek) - 1) + get(kIsoWeekday) - 1;
  }
  const std::int64_t hour = get(kHour24) + get(kHour12) % 12 + 12 * get(kHalfOfDay);
  const std::int64_t seconds = hour * 3600 + get(kMinute) * 60 + get(kSecond) + get(kSecondOfDay);
  const ClockReading time{days, civil_from_days(days),
                          (seconds * kNanosPerSecond + get(kFraction)) % kNanosPerDay};
  // A field that was out of its range reads back as another value.
  for (const Token& token : tokens) {
    if (token.field < kZoneHour && value_of(token.field, time) != get(token.field)) return std::nullopt;
  }
  if (get(kZoneHour) > 15 || get(kZoneMinute) > 59) return std::nullopt;
  return midnight_of(days) + time.nanos;
}

std::optional<FixedDateLayout> fixed_layout_of(std::span<const Token> tokens) {
  FixedDateLayout layout;
  for (const Token& token : tokens) {
    if (token.field >= kSeparator) {
      layout.add_text(token.text);
    } else if (token.field > kSecond || token.is_name || token.is_unpadded ||
               !layout.add_field("yMd     Hms"[static_cast<int>(token.field)],
                                 static_cast<int>(token.width))) {
      return std::nullopt;
    }
  }
  return layout;
}

}  // namespace

SqlDateFormat::SqlDateFormat(Text pattern, bool for_parsing) {
  const auto fail = [&](Text cause) {
    throw Error(ErrorCode::kInvalid, "bad FORMAT '" + std::string(pattern) + "': " + std::string(cause));
  };
  for (Text rest = pattern; !rest.empty();) {
    if (skip_word(rest, "fx")) {
      is_exact_ = true;
      continue;
    }
    const bool is_unpadded = skip_word(rest, "fm");
    const std::string place(rest);
    const std::optional<Token> token = take_token(rest);
    if (!token || (is_unpadded && token->field >= kSeparator)) fail("'" + place + "' starts with no field");
    if (!for_parsing && (token->field == kZoneHour || token->field == kZoneMinute))
      fail("a TIMESTAMP has no zone to print");
    tokens_.emplace_back(*token).is_unpadded = is_unpadded;
  }
  if (const Text obstacle = for_parsing ? obstacle_to_parsing(tokens_) : ""; !obstacle.empty())
    fail(obstacle);
  layout_ = fixed_layout_of(tokens_);
}

void SqlDateFormat::format(Int128 timestamp, std::string& out) {
  if (const auto text = layout_ ? layout_->format(whole_seconds(timestamp)) : std::nullopt)
    return void(out += *text);
  const auto [days, nanos] = split_timestamp(timestamp);
  const ClockReading time{days, civil_from_days(days), nanos};
  for (const Token& token : tokens_)
    out += token.field >= kSeparator ? token.text : text_of(token, value_of(token.field, time));
}

std::optional<Int128> SqlDateFormat::parse(Text text, int this_year) const {
  FieldValues values;
  values.fill(-1);
  for (const Token& token : tokens_) {
    if (token.field == kText || (token.field == kSeparator && is_exact_)) {
      if (!skip_word(text, token.text)) return std::nullopt;
    } else if (token.field == kSeparator) {
      if (take_while_in(text, kSeparators).empty()) return std::nullopt;
    } else if (const auto value = take_value(token, text, is_exact_, this_year)) {
      values[static_cast<int>(token.field)] = *value;
    } else {
      return std::nullopt;
    }
  }
  return text.empty() ? timestamp_of(values, tokens_) : std::nullopt;
}

}  // namespace jaldi
