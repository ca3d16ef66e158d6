#include "operators/formats/inference/loose_values.h"

#include "operators/expression/calendar.h"
#include "operators/expression/text_parsing.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
  if (!equals_ignoring_case(text.substr(0, prefix.size()), prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

/// Of U+FF00 to U+FF3F, the wide forms of ASCII's digits and signs that East Asian keyboards type.
constexpr std::string_view kFullWidthPrefix = "\xEF\xBC";

std::string in_half_width(std::string_view text) {
  std::string narrow;
  for (; !text.empty(); text.remove_prefix(1)) {
    const bool is_wide = text.size() > kFullWidthPrefix.size() && take(text, kFullWidthPrefix);
    narrow += is_wide ? static_cast<char>(' ' + (text[0] & 0x3F)) : text[0];
  }
  return narrow;
}

void take_sign(std::string_view& text, LooseNumber& number) {
  if (take(text, "-") || take(text, "\u2212")) {
    number.plain = "-";
  } else if (text.ends_with('-') || (text.starts_with('(') && text.ends_with(')'))) {
    number = {.plain = "-", .is_unusual = true};
    if (text.ends_with(')')) text.remove_prefix(1);
    text.remove_suffix(1);
  } else if (take(text, "+")) {
    constexpr std::size_t kShortestPhoneNumber = 8;
    number.is_code =
        text.size() >= kShortestPhoneNumber && text.find_first_of(".,") == std::string_view::npos;
  }
}

/// Takes groups of three digits that all follow the same separator, and returns that.
std::string_view take_groups(std::string_view& text, char decimal_mark, std::string& digits) {
  const std::string_view other_mark = decimal_mark == '.' ? "," : ".";
  for (const std::string_view separator :
       std::initializer_list<std::string_view>{other_mark, " ", "\u00A0", "\u202F", "'", "\u2019"}) {
    if (!text.starts_with(separator)) continue;
    for (std::string_view rest = text; take(rest, separator); text = rest) {
      const std::string_view group = take_digits(rest);
      if (group.size() != 3) break;
      digits += group;
    }
    return separator;
  }
  return "";
}

bool take_exponent(std::string_view& text, std::string& plain) {
  if (!take(text, "e")) return true;
  plain += take(text, "+") || !take(text, "-") ? "e" : "e-";
  const std::string_view digits = take_digits(text);
  plain += digits;
  return !digits.empty();
}

/// -1 unless there are from `least` to `most` digits.
int take_number(std::string_view& text, std::size_t least, std::size_t most) {
  const std::string_view digits = take_digits(text);
  return digits.size() < least || digits.size() > most ? -1 : *parse_integer<int>(digits);
}

/// -1 unless there is an English name, whole or of three letters.
int take_month_name(std::string_view& text) {
  constexpr std::string_view kMonths[]{"january", "february", "march",     "april",   "may",      "june",
                                       "july",    "august",   "september", "october", "november", "december"};
  for (int month = 0; month < std::ssize(kMonths); ++month) {
    if (take(text, kMonths[month]) || take(text, kMonths[month].substr(0, 3))) return month + 1;
  }
  return -1;
}

std::optional<CivilDate> take_date(std::string_view& text, DateOrder order) {
  if (text.empty()) return std::nullopt;
  if (!is_digit(text[0])) {
    const int month = take_month_name(text);
    const int day = take(text, " ") ? take_number(text, 1, 2) : -1;
    return CivilDate{take(text, ", ") || take(text, " ") ? take_number(text, 4, 4) : -1, month, day};
  }
  const bool year_first = text.size() > 2 && is_digit(text[1]) && is_digit(text[2]);
  const int first = year_first ? take_number(text, 4, 4) : take_number(text, 1, 2);
  const std::string_view separator = text.substr(0, 1);
  if (text.size() < 2 || separator.find_first_of("-/. ") != 0) return std::nullopt;
  text.remove_prefix(1);
  const bool is_named = !is_digit(text[0]);
  const int second = is_named ? take_month_name(text) : take_number(text, 1, 2);
  if (!take(text, separator) || (separator == " " && !is_named)) return std::nullopt;
  if (year_first) return CivilDate{first, second, take_number(text, 1, 2)};
  const int year = take_number(text, 4, 4);
  const bool day_first = is_named || separator == "." || order == DateOrder::kDayFirst;
  return day_first ? CivilDate{year, second, first} : CivilDate{year, first, second};
}

/// Minutes ahead of UTC.
std::optional<int> take_zone(std::string_view& text) {
  if (text.empty() || take(text, "Z") || take(text, "UTC") || take(text, "GMT")) return 0;
  const int sign = take(text, "+") ? 1 : take(text, "-") ? -1 : 0;
  const std::size_t before = text.size();
  int clock = take_number(text, 2, 4);
  if (sign == 0 || clock < 0 || before - text.size() == 3) return std::nullopt;
  if (before - text.size() == 2) clock = 100 * clock + (take(text, ":") ? take_number(text, 2, 2) : 0);
  if (clock < 0 || clock > 1800 || clock % 100 > 59) return std::nullopt;
  return sign * (clock / 100 * 60 + clock % 100);
}

/// Nanoseconds since midnight.
std::optional<std::int64_t> take_time(std::string_view& text) {
  constexpr std::size_t kMostPlaces = 9;
  int hour = take_number(text, 1, 2);
  const int minute = take(text, ":") ? take_number(text, 2, 2) : -1;
  const bool has_seconds = take(text, ":");
  const int second = has_seconds ? take_number(text, 2, 2) : 0;
  std::int64_t nanos = 0;
  if (has_seconds && (take(text, ".") || take(text, ","))) {
    const std::string_view digits = take_digits(text);
    if (digits.empty() || digits.size() > kMostPlaces) return std::nullopt;
    nanos = *parse_integer(digits) * static_cast<std::int64_t>(kPowersOfTen[kMostPlaces - digits.size()]);
  }
  if (!take(text, " ")) take(text, "\u202F");
  if (const bool is_afternoon = take(text, "PM"); is_afternoon || take(text, "AM")) {
    hour = hour < 1 || hour > 12 ? -1 : hour % 12 + (is_afternoon ? 12 : 0);
    take(text, " ");
  }
  const std::optional<int> zone = take_zone(text);
  if (!zone || std::min({hour, minute, second}) < 0 || hour > 23 || minute > 59 || second > 59)
    return std::nullopt;
  return ((hour * 60 + minute - *zone) * 60 + second) * kNanosPerSecond + nanos;
}

}  // namespace

std::optional<LooseNumber> read_loose_number(std::string_view text, char decimal_mark) {
  if (text.find(kFullWidthPrefix) != text.npos) {
    if (const std::string narrow = in_half_width(text); is_ascii(narrow))
      return read_loose_number(narrow, decimal_mark);
  }
  LooseNumber number;
  take_sign(text, number);
  const bool is_nan = equals_ignoring_case(text, "nan");
  if (is_nan || equals_ignoring_case(text, "inf") || equals_ignoring_case(text, "infinity")) {
    return LooseNumber{.plain = number.plain + (is_nan ? "NaN" : "Infinity"), .is_unusual = true};
  }
  const std::string_view whole = take_digits(text);
  number.plain += whole;
  number.is_code |= whole.size() > 1 && whole[0] == '0';
  const bool may_group = !whole.empty() && whole.size() <= 3 && whole[0] != '0';
  const std::string_view separator = may_group ? take_groups(text, decimal_mark, number.plain) : "";
  number.is_whole = text.empty();
  // Such as phone numbers and IP addresses.
  number.is_unusual |=
      number.is_whole && (separator == " " || (separator == "." && number.plain.size() > whole.size() + 4));
  std::string_view fraction;
  if (take(text, {&decimal_mark, 1})) {
    fraction = take_digits(text);
    number.plain.append(".").append(fraction);
    number.is_unusual |= fraction.empty();
  }
  if ((whole.empty() && fraction.empty()) || !take_exponent(text, number.plain) || !text.empty())
    return std::nullopt;
  return number;
}

std::optional<LooseMoment> read_loose_moment(std::string_view text, DateOrder order) {
  const std::optional<CivilDate> date = take_date(text, order);
  if (!date || date->year < 0 || date->month < 1 || date->month > 12 || date->day < 1 ||
      date->day > days_in_month(date->year, date->month)) {
    return std::nullopt;
  }
  const Int128 midnight = midnight_of(days_from_civil(*date));
  if (text.empty()) return LooseMoment{midnight};
  const auto time = take(text, "T") || take(text, ", ") || take(text, " ") ? take_time(text) : std::nullopt;
  if (!time || !text.empty()) return std::nullopt;
  return LooseMoment{midnight + *time, true};
}

std::optional<bool> read_loose_boolean(std::string_view text) {
  if (equals_ignoring_case(text, "true")) return true;
  return equals_ignoring_case(text, "false") ? std::optional(false) : std::nullopt;
}

bool spells_null(std::string_view text) { return text == "\\N" || equals_ignoring_case(text, "null"); }

}  // namespace jaldi
