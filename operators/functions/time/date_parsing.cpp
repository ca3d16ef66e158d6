#include "operators/expression/text_parsing.h"
#include "operators/functions/time/date_fields.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using Part = DatePattern::Part;
using Text = std::string_view;

/// Reads a text into fields, part by part. A copy is a place to go back to.
class DateScanner {
 public:
  DateScanner(Text text, DateStyle style, int this_year)
      : rest_(text), style_(style), this_year_(this_year) {}

  /// Up to the end of the parts, or of the optional section that they start in.
  bool read_section(std::span<const Part> parts) {
    for (std::size_t i = 0; i < parts.size() && parts[i].letter != ']'; ++i) {
      if (parts[i].letter == '[') {
        if (DateScanner trial = *this; trial.read_section(parts.subspan(i + 1))) *this = trial;
        for (int depth = 1; depth > 0 && ++i < parts.size();)
          depth += (parts[i].letter == '[') - (parts[i].letter == ']');
      } else if (!read_part(parts[i], i + 1 < parts.size() && parts[i + 1].letter != 0)) {
        return false;
      }
    }
    return true;
  }

  /// Of the second. instant() uses it up.
  [[nodiscard]] std::int64_t nanos() const { return fields_.get('n'); }

  std::optional<std::int64_t> instant(const DatePattern& pattern) {
    const auto local = is_simple() || rest_.empty() ? resolve_fields(fields_, style_) : std::nullopt;
    if (!local) return std::nullopt;
    if (local->has_time && offset_) return local->seconds - *offset_;
    if (!local->has_time || region_.empty())
      return local->seconds -
             pattern.early_offset(local->seconds).value_or(pattern.zone.offset_of_local(local->seconds));
    const std::optional<TimeZone> zone = TimeZone::find(region_);
    return zone ? std::optional(local->seconds - zone->offset_of_local(local->seconds)) : std::nullopt;
  }

 private:
  [[nodiscard]] bool is_simple() const { return style_ == DateStyle::kSimple; }

  bool skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool skip_in_any_case(Text word) {
    if (!equals_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  [[nodiscard]] int count_digits(int most) const {
    int count = 0;
    while (count < most && std::cmp_less(count, rest_.size()) && is_digit(rest_[count])) ++count;
    return count;
  }
  std::int64_t take_digits(int count) {
    std::int64_t value = 0;
    for (int i = 0; i < count; ++i) value = value * 10 + (rest_[i] - '0');
    rest_.remove_prefix(count);
    return value;
  }

  bool set(char letter, std::int64_t value) {
    const char same = letter == 'L' ? 'M' : letter == 'c' ? 'e' : letter;
    return fields_.set(same, value) || is_simple();
  }

  bool read_part(const Part& part, bool before_field) {
    if (part.letter == 0) {
      return (part.text.size() == 1 && skip(part.text[0])) ||
             ((!is_simple() || rest_.starts_with(part.text)) && skip_in_any_case(part.text));
    }
    while ((is_simple() || part.padded_width > 0) && (skip(' ') || skip('\t'))) {
    }
    if (part.least_digits > 0)
      return is_simple() ? read_simple_number(part, before_field) : read_number(part);
    if (part.letter == 'z' || part.letter == 'V' || part.letter == 'v' || (is_simple() && part.letter == 'Z'))
      return read_zone(part);
    return Text("ZXxO").find(part.letter) != Text::npos ? read_offset(part) : read_name(part);
  }

  bool read_number(const Part& part) {
    constexpr int kMostDigits = 18;
    if (part.least_digits == part.most_digits) {
      if (part.count > kMostDigits || count_digits(part.count) < part.count) return false;
      const std::int64_t value = take_digits(part.count);
      if (part.letter == 'S')
        return set('n', value * static_cast<std::int64_t>(kPowersOfTen[9 - part.count]));
      return set(part.letter, value + (is_year(part) ? 2000 : 0));
    }
    // A padded year has a plus sign just when it outgrows its width.
    const bool is_padded_year = is_year(part) && part.count >= 4;
    const bool has_plus = is_padded_year && skip('+'), has_minus = !has_plus && is_year(part) && skip('-');
    const int available = count_digits(part.most_digits + part.reserved_digits);
    const int count = std::max(part.least_digits, available - part.reserved_digits);
    if (count > std::min(available, kMostDigits) ||
        (is_padded_year && !has_minus && has_plus != (count > part.count)))
      return false;
    return set(part.letter, has_minus ? -take_digits(count) : take_digits(count));
  }

  static bool is_year(const Part& part) {
    return part.letter == 'y' || part.letter == 'u' || part.letter == 'Y';
  }

  bool read_simple_number(const Part& part, bool before_field) {
    constexpr int kMostDigits = 18, kYearsBack = 80;
    if (before_field && std::cmp_less(rest_.size(), part.count)) return false;
    const bool negative = skip('-');
    const int count = count_digits(before_field ? std::min(part.count - negative, kMostDigits) : kMostDigits);
    std::int64_t value = static_cast<std::int32_t>(negative ? -take_digits(count) : take_digits(count));
    if (is_year(part) && part.letter != 'u' && part.count <= 2 && count == 2 && !negative) {
      const int first = this_year_ - kYearsBack;
      value = first + (value - first % 100 + 100) % 100;
    }
    return count > 0 && set(part.letter, value);
  }

  bool read_name(const Part& part) {
    const FieldNames names = field_names(part.letter);
    for (const bool full : {true, false}) {
      for (std::size_t i = 0; (is_simple() || full == (part.count == 4)) && i < names.full.size(); ++i) {
        if (skip_in_any_case((full ? names.full : names.brief)[i]))
          return set(part.letter == 'e' || part.letter == 'c' ? 'E' : part.letter,
                     static_cast<int>(i) + names.first);
      }
    }
    return false;
  }

  enum class Colon { kNever, kAlways, kOptional };

  bool read_signed_offset(Colon colon, int least_hour_digits, bool needs_minutes) {
    const bool negative = skip('-');
    if ((!negative && !skip('+')) || count_digits(2) < least_hour_digits) return false;
    std::int64_t seconds = take_digits(count_digits(2)) * 3600;
    for (const int unit : {60, 1}) {
      const Text before = rest_;
      const bool has_colon = colon != Colon::kNever && skip(':');
      if (count_digits(2) < 2 || (colon == Colon::kAlways && !has_colon) || rest_[0] > '5') {
        rest_ = before;
        if (unit == 60 && needs_minutes) return false;
        break;
      }
      seconds += take_digits(2) * unit;
    }
    offset_ = static_cast<int>(negative ? -seconds : seconds);
    return seconds <= 18 * 3600;
  }

  [[nodiscard]] bool at_sign() const { return rest_.starts_with('+') || rest_.starts_with('-'); }

  bool read_offset(const Part& part) {
    const int count = part.letter == 'Z' && part.count < 4 ? 2 : part.count;
    offset_ = 0;
    if (part.letter == 'O' || (part.letter == 'Z' && count == 4))
      return skip_in_any_case("GMT") && (!at_sign() || read_signed_offset(Colon::kAlways, 1, false));
    if ((part.letter == 'X' || (part.letter == 'Z' && count == 5)) && skip_in_any_case("Z")) return true;
    return read_signed_offset(count == 3 || count == 5 ? Colon::kAlways : Colon::kNever, 2, count > 1);
  }

  bool read_zone(const Part& part) {
    if (rest_.starts_with("GMT+") || rest_.starts_with("GMT-") || rest_.starts_with("UTC+") ||
        rest_.starts_with("UTC-"))
      rest_.remove_prefix(3);
    if (at_sign())
      return read_signed_offset(is_simple() ? Colon::kOptional : Colon::kAlways, is_simple() ? 1 : 2, true);
    std::size_t size = 0;
    while (size < rest_.size() && (std::isalpha(static_cast<unsigned char>(rest_[size])) ||
                                   rest_[size] == '/' || rest_[size] == '_'))
      ++size;
    for (const ZoneName& name : part.letter == 'V' ? std::span<const ZoneName>() : zone_names()) {
      const auto skip_either = [&](Text brief, Text full) {
        return (brief.size() == size && skip_in_any_case(brief)) || skip_in_any_case(full);
      };
      if (!skip_either(name.brief, name.full) &&
          (part.letter != 'v' || !skip_either(without_season(name.brief), without_season(name.full))))
        continue;
      if (is_simple()) offset_ = name.offset_minutes * 60;
      region_ = name.region;
      return true;
    }
    region_ = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return size > 0;
  }

  Text rest_;
  DateStyle style_;
  int this_year_;
  DateFields fields_;
  std::optional<int> offset_;
  Text region_;
};

}  // namespace

std::optional<std::int64_t> DatePattern::parse(Text text, int this_year) const {
  if (const auto local = layout_ && style != DateStyle::kStrict ? layout_->parse(text) : std::nullopt)
    return *local - zone.offset_of_local(*local);
  DateScanner scanner(text, style, this_year);
  return scanner.read_section(parts) ? scanner.instant(*this) : std::nullopt;
}

std::optional<Int128> DatePattern::parse_nanos(Text text) const {
  DateScanner scanner(text, style, /*this_year=*/0);
  if (!scanner.read_section(parts)) return std::nullopt;
  const std::int64_t nanos = scanner.nanos();
  const std::optional<std::int64_t> seconds = scanner.instant(*this);
  return seconds ? std::optional(Int128{*seconds} * kNanosPerSecond + nanos) : std::nullopt;
}

}  // namespace jaldi
