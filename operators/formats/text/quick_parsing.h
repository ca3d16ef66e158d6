#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>

#include "operators/expression/calendar.h"

// Parsers for the plainest spellings only, which take eight bytes at a time and so need text that is padded
// as a Buffer is. False means that the full parser must decide.

namespace jaldi {

inline constexpr std::uint64_t kEightZeros = 0x3030303030303030ULL;

inline std::uint64_t load_word(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

/// Whether every byte is at most 9.
inline bool are_digit_values(std::uint64_t bytes) {
  return ((bytes | (bytes + 0x7676767676767676ULL)) & 0x8080808080808080ULL) == 0;
}

/// The bytes of a text of 1 to 8, with '0' taken from each, after as many zeros as make them 8.
inline std::uint64_t load_digits(const char* text, std::uint32_t size) {
  return (load_word(text) ^ kEightZeros) << (64 - 8 * size);
}

inline bool join_digits(std::uint64_t digits, std::uint64_t& out) {
  const std::uint64_t pairs = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FFULL;
  const std::uint64_t quads = (pairs * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFFULL;
  out = quads * (10'000ULL << 32 | 1) >> 32;
  return are_digit_values(digits);
}

/// `size` is 1 to 8.
inline bool quick_short_digits(const char* text, std::uint32_t size, std::uint64_t& out) {
  return join_digits(load_digits(text, size), out);
}

/// 1 to 16 digits.
inline bool quick_digits(const char* text, std::uint32_t size, std::uint64_t& out) {
  if (size - 1 < 8) [[likely]] {
    return quick_short_digits(text, size, out);
  }
  std::uint64_t high = 0;
  if (size - 1 >= 16 || !quick_short_digits(text, size - 8, high) ||
      !quick_short_digits(text + size - 8, 8, out)) {
    return false;
  }
  out += high * 100'000'000;
  return true;
}

struct QuickInteger {
  template <typename T>
  [[gnu::always_inline]] bool operator()(const char* text, std::uint32_t size, T& out) const {
    const bool negative = text[0] == '-';
    std::uint64_t magnitude = 0;
    if (!quick_digits(text + negative, size - negative, magnitude)) return false;
    const auto value = static_cast<std::int64_t>(negative ? -magnitude : magnitude);
    out = static_cast<T>(value);
    return out == value;
  }
};

/// In what load_digits gives, '.' and ',' have this bit, and no digit has.
inline constexpr std::uint64_t kPointBits = 0x1010101010101010ULL;

/// A number without its point.
struct UnscaledNumber {
  std::uint64_t digits = 0;
  /// How many followed the point.
  std::uint32_t places = 0;
};

/// Digits, perhaps with `point` ('.' or ',') among them, of 1 to 8 bytes. No branch depends on the text.
[[gnu::always_inline]] inline bool quick_short_number(const char* text, std::uint32_t size, char point,
                                                      UnscaledNumber& out) {
  const std::uint64_t bytes = load_digits(text, size);
  const std::uint64_t others = bytes & kPointBits;
  const std::uint64_t unit = (others & -others) >> 4;
  const std::uint64_t before = unit - (unit != 0);
  const std::uint64_t rest = bytes ^ (unit * static_cast<std::uint8_t>(point ^ '0'));
  out.places = 7 - std::countr_zero(others | 1ULL << 63) / 8;
  const bool is_point = (rest & unit * 0xFF) == 0;
  return join_digits((rest & ~before) | (rest & before) << 8, out.digits) & is_point & (size > (unit != 0));
}

/// The same, of 9 to 16 bytes.
[[gnu::noinline]] inline std::optional<UnscaledNumber> quick_long_number(const char* text, std::uint32_t size,
                                                                         char point) {
  const std::uint32_t head = size - 8;
  UnscaledNumber high;
  UnscaledNumber low;
  if (head - 1 >= 8 || !quick_short_number(text, head, point, high) ||
      !quick_short_number(text + head, 8, point, low)) {
    return std::nullopt;
  }
  const bool head_has_point = (load_digits(text, head) & kPointBits) != 0;
  const bool tail_has_point = (load_digits(text + head, 8) & kPointBits) != 0;
  if (head_has_point && tail_has_point) return std::nullopt;
  return UnscaledNumber{low.digits + high.digits * (tail_has_point ? 10'000'000 : 100'000'000),
                        head_has_point ? high.places + 8 : low.places};
}

[[gnu::always_inline]] inline bool quick_number(const char* text, std::uint32_t size, char point,
                                                UnscaledNumber& out) {
  if (size - 1 < 8) [[likely]] {
    return quick_short_number(text, size, point, out);
  }
  const std::optional<UnscaledNumber> number = quick_long_number(text, size, point);
  out = number.value_or(UnscaledNumber());
  return number.has_value();
}

/// Up to 15 bytes and a sign. The digits and the power of ten that divides them are exact as doubles, so the
/// quotient is rounded correctly.
struct QuickDouble {
  char point = '.';

  [[gnu::always_inline]] bool operator()(const char* text, std::uint32_t size, double& out) const {
    static constexpr std::array<double, 16> kUnits{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const bool negative = text[0] == '-';
    UnscaledNumber number;
    if (size - negative >= kUnits.size() || !quick_number(text + negative, size - negative, point, number))
      return false;
    const double magnitude =
        static_cast<double>(static_cast<std::int64_t>(number.digits)) / kUnits[number.places];
    out = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | std::uint64_t{negative} << 63);
    return true;
  }
};

/// A number with no more places than the scale, that has at most 18 digits unscaled.
class QuickDecimal {
 public:
  QuickDecimal(int precision, int scale) {
    for (int places = 0; places <= std::min(scale, kMostPlaces); ++places) {
      const int room = std::min(precision, Type::kMaxInt64Precision) - (scale - places);
      if (room >= 0)
        by_places_[places] = {static_cast<std::uint64_t>(kPowersOfTen[scale - places]),
                              static_cast<std::uint64_t>(kPowersOfTen[room])};
    }
  }

  template <typename T>
  [[gnu::always_inline]] bool operator()(const char* text, std::uint32_t size, T& out) const {
    const bool negative = text[0] == '-';
    UnscaledNumber number;
    if (!quick_number(text + negative, size - negative, '.', number)) return false;
    const auto [factor, limit] = by_places_[number.places];
    const auto magnitude = static_cast<std::int64_t>(number.digits * factor);
    out = negative ? -magnitude : magnitude;
    return number.digits < limit;
  }

 private:
  static constexpr int kMostPlaces = 15;
  struct Scaling {
    std::uint64_t factor = 0;
    std::uint64_t limit = 0;
  };

  std::array<Scaling, kMostPlaces + 1> by_places_{};
};

/// "yyyy-mm-dd", but for the 29th of February and the year 0.
struct QuickDate {
  [[gnu::always_inline]] bool operator()(const char* text, std::uint32_t size, std::int32_t& out) const {
    constexpr std::uint64_t kDashes = 0xFF0000FF00000000ULL;
    constexpr std::array<std::uint8_t, 13> kLengths{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    const std::uint64_t head = load_word(text) ^ load_word("0000-00-");
    const std::uint64_t tail = (load_word(text + 8) ^ kEightZeros) & 0xFFFF;
    if (size != 10 || (head & kDashes) != 0 || !are_digit_values(head) || !are_digit_values(tail))
      return false;
    const std::uint64_t pairs = head * 10 + (head >> 8);
    const auto year = static_cast<std::int32_t>((pairs & 0xFF) * 100 + (pairs >> 16 & 0xFF));
    const auto month = static_cast<std::uint8_t>(pairs >> 40);
    const auto day = static_cast<std::uint8_t>(tail * 10 + (tail >> 8));
    if (year == 0 || month > 12 || day - 1U >= kLengths[month]) return false;
    out = days_from_civil({year, month, day});
    return true;
  }
};

/// Such a date, a space or a T, "hh:mm:ss", and perhaps a fraction.
struct QuickTimestamp {
  [[gnu::always_inline]] bool operator()(const char* text, std::uint32_t size, Int128& out) const {
    constexpr std::uint32_t kWholeSize = 19;
    constexpr std::uint32_t kMostPlaces = 9;
    constexpr std::uint64_t kColons = 0x0000FF0000FF0000ULL;
    std::int32_t days = 0;
    if (size - kWholeSize > kMostPlaces + 1 || !QuickDate()(text, 10, days) ||
        (text[10] != ' ' && text[10] != 'T'))
      return false;
    const std::uint64_t digits = load_word(text + 11) ^ load_word("00:00:00");
    const std::uint64_t pairs = digits * 10 + (digits >> 8);
    const std::int64_t hour = pairs & 0xFF, minute = pairs >> 24 & 0xFF, second = pairs >> 48 & 0xFF;
    if ((digits & kColons) != 0 || !are_digit_values(digits) || hour > 23 || minute > 59 || second > 59)
      return false;
    std::uint64_t nanos = 0;
    if (size > kWholeSize) {
      const std::uint32_t places = size - kWholeSize - 1;
      if (text[kWholeSize] != '.' || !quick_digits(text + kWholeSize + 1, places, nanos)) return false;
      nanos *= static_cast<std::uint64_t>(kPowersOfTen[kMostPlaces - places]);
    }
    out = midnight_of(days) + ((hour * 60 + minute) * 60 + second) * kNanosPerSecond + nanos;
    return true;
  }
};

}  // namespace jaldi
