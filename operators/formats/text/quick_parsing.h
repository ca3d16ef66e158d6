#pragma once

#include <cstdint>
#include <cstring>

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

/// `size` is 1 to 8.
inline bool quick_short_digits(const char* text, std::uint32_t size, std::uint64_t& out) {
  const std::uint64_t digits = (load_word(text) ^ kEightZeros) << (64 - 8 * size);
  const std::uint64_t pairs = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FFULL;
  const std::uint64_t quads = (pairs * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFFULL;
  out = quads * (10'000ULL << 32 | 1) >> 32;
  return are_digit_values(digits);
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

template <typename T>
bool quick_integer(const char* text, std::uint32_t size, T& out) {
  const bool negative = text[0] == '-';
  std::uint64_t magnitude = 0;
  if (!quick_digits(text + negative, size - negative, magnitude)) return false;
  const auto value = static_cast<std::int64_t>(negative ? -magnitude : magnitude);
  out = static_cast<T>(value);
  return out == value;
}

/// A whole number, or one with exactly `scale` digits after the point, that has at most 18 digits unscaled.
class QuickDecimal {
 public:
  QuickDecimal(int precision, int scale)
      : scale_(scale),
        unit_(static_cast<std::uint64_t>(kPowersOfTen[scale])),
        whole_limit_(scale > Type::kMaxInt64Precision
                         ? 0
                         : kPowersOfTen[std::min(precision, Type::kMaxInt64Precision) - scale]) {}

  template <typename T>
  bool operator()(const char* text, std::uint32_t size, T& out) const {
    const bool negative = text[0] == '-';
    std::uint64_t fraction = 0;
    if (size > scale_ && text[size - scale_ - 1] == '.') {
      size -= scale_ + 1;
      if (!quick_digits(text + size + 1, scale_, fraction)) return false;
    }
    std::uint64_t whole = 0;
    if (!quick_digits(text + negative, size - negative, whole) || whole >= whole_limit_) return false;
    const auto magnitude = static_cast<std::int64_t>(whole * unit_ + fraction);
    out = negative ? -magnitude : magnitude;
    return true;
  }

 private:
  std::uint32_t scale_;
  std::uint64_t unit_;
  std::uint64_t whole_limit_;
};

/// "yyyy-mm-dd", but for the 29th of February and the year 0.
inline bool quick_date(const char* text, std::uint32_t size, std::int32_t& out) {
  constexpr std::uint64_t kDashes = 0xFF0000FF00000000ULL;
  constexpr std::array<std::uint8_t, 13> kLengths{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const std::uint64_t head = load_word(text) ^ load_word("0000-00-");
  const std::uint64_t tail = (load_word(text + 8) ^ kEightZeros) & 0xFFFF;
  if (size != 10 || (head & kDashes) != 0 || !are_digit_values(head) || !are_digit_values(tail)) return false;
  const std::uint64_t pairs = head * 10 + (head >> 8);
  const auto year = static_cast<std::int32_t>((pairs & 0xFF) * 100 + (pairs >> 16 & 0xFF));
  const auto month = static_cast<std::uint8_t>(pairs >> 40);
  const auto day = static_cast<std::uint8_t>(tail * 10 + (tail >> 8));
  if (year == 0 || month > 12 || day - 1U >= kLengths[month]) return false;
  out = days_from_civil({year, month, day});
  return true;
}

}  // namespace jaldi
