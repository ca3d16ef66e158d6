#include "operators/functions/time/fixed_date_layout.h"

#include "operators/expression/text_parsing.h"
#include "operators/functions/time/date_pattern.h"

namespace jaldi {
namespace {

constexpr std::int64_t kSecondsPerDay = 86'400;
constexpr std::int32_t kFirstYear = 1900;
constexpr std::size_t kNameSize = 3;
constexpr auto kDigitPairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (int i = 0; i < 100; ++i) pairs[i] = {static_cast<char>('0' + i / 10), static_cast<char>('0' + i % 10)};
  return pairs;
}();

/// 0 unless the text starts with a month's brief name as it is printed.
unsigned month_named(const char* text) {
  const std::span<const std::string_view> names = field_names('M').brief;
  for (unsigned i = 0; i < names.size(); ++i) {
    if (std::memcmp(text, names[i].data(), kNameSize) == 0) return i + 1;
  }
  return 0;
}

}  // namespace

void FixedDateLayout::add_slot(Field field, std::size_t width) {
  const unsigned bit = 1U << (field == kMonthName ? kMonth : field);
  fields_ |= fields_ & bit ? ~0U : bit;
  slots_.push_back({field, static_cast<std::uint32_t>(text_.size())});
  text_.append(width, ' ');
}

bool FixedDateLayout::add_field(char letter, int count) {
  const std::size_t place = std::string_view("MdHms").find(letter);
  if (letter == 'y' && count == 4) {
    add_slot(kCentury, 2);
    add_slot(kYear, 2);
  } else if (count == 2 && place != std::string_view::npos) {
    add_slot(static_cast<Field>(kMonth + place), 2);
  } else if (count == 3 && (letter == 'M' || letter == 'E')) {
    add_slot(letter == 'M' ? kMonthName : kDayName, kNameSize);
  } else {
    return false;
  }
  return true;
}

std::optional<std::string_view> FixedDateLayout::format(std::int64_t seconds) {
  constexpr std::int64_t kFirst = days_from_civil({kFirstYear + 1, 1, 1}) * kSecondsPerDay;
  constexpr std::int64_t kEnd = days_from_civil({10'000, 1, 1}) * kSecondsPerDay;
  if (seconds < kFirst || seconds >= kEnd) return std::nullopt;
  const auto elapsed = static_cast<std::uint64_t>(seconds - kFirst);
  const auto days = static_cast<std::int32_t>(elapsed / kSecondsPerDay + kFirst / kSecondsPerDay);
  const auto time = static_cast<std::uint32_t>(elapsed % kSecondsPerDay);
  const CivilDate date = civil_from_days(days);
  const std::uint32_t year = date.year;
  std::array<std::uint64_t, kSecond + 1> numbers{
      year / 100, year % 100, static_cast<std::uint32_t>(date.month), static_cast<std::uint32_t>(date.day)};
  if (fields_ >> kHour != 0)
    std::ranges::copy(std::array{time / 3600, time / 60 % 60, time % 60}, &numbers[kHour]);
  char* const text = text_.data();
  for (const auto [field, offset] : slots_) {
    if (field <= kSecond) {
      std::memcpy(text + offset, kDigitPairs[numbers[field]].data(), 2);
    } else {
      const std::string_view name = field == kMonthName ? field_names('M').brief[date.month - 1]
                                                        : field_names('E').brief[weekday_of(days)];
      std::memcpy(text + offset, name.data(), kNameSize);
    }
  }
  return text_;
}

std::optional<std::int64_t> FixedDateLayout::parse(std::string_view text) const {
  // A whole date, and a time that lacks only its last fields.
  const bool is_readable = (fields_ & (fields_ + 1)) == 0 && fields_ >> kDay != 0 && fields_ >> kSecond <= 1;
  if (!is_readable || text.size() != text_.size()) return std::nullopt;
  std::array<std::int32_t, kSecond + 1> numbers{};
  bool fits = true;
  std::size_t at = 0;
  for (const auto [field, offset] : slots_) {
    for (; at < offset; ++at) fits &= text[at] == text_[at];
    if (field == kMonthName) {
      numbers[kMonth] = static_cast<std::int32_t>(month_named(&text[at]));
      at += kNameSize;
    } else {
      fits &= is_digit(text[at]) && is_digit(text[at + 1]);
      numbers[field] = (text[at] - '0') * 10 + (text[at + 1] - '0');
      at += 2;
    }
  }
  for (; at < text.size(); ++at) fits &= text[at] == text_[at];
  const CivilDate date{numbers[kCentury] * 100 + numbers[kYear], numbers[kMonth], numbers[kDay]};
  if (!fits || date.year <= kFirstYear || date.month < 1 || date.month > 12 || date.day < 1 ||
      date.day > days_in_month(date.year, date.month) || numbers[kHour] > 23 || numbers[kMinute] > 59 ||
      numbers[kSecond] > 59) {
    return std::nullopt;
  }
  return days_from_civil(date) * kSecondsPerDay + numbers[kHour] * 3600 + numbers[kMinute] * 60 +
         numbers[kSecond];
}

}  // namespace jaldi
