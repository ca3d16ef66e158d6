#pragma once

#include "operators/functions/time/date_pattern.h"

namespace jaldi {

/// The numbers that were read from a text, by their pattern letters.
class DateFields {
 public:
  [[nodiscard]] bool has(char letter) const { return present_ >> (letter - 'A') & 1; }
  [[nodiscard]] std::int64_t get(char letter, std::int64_t otherwise = 0) const {
    return has(letter) ? values_[letter - 'A'] : otherwise;
  }
  /// Gives false if it had another value.
  bool set(char letter, std::int64_t value) {
    const bool agrees = get(letter, value) == value;
    values_[letter - 'A'] = value;
    present_ |= std::uint64_t{1} << (letter - 'A');
    return agrees;
  }
  /// Removes it too.
  std::int64_t take(char letter, std::int64_t otherwise = 0) {
    const std::int64_t value = get(letter, otherwise);
    present_ &= ~(std::uint64_t{1} << (letter - 'A'));
    return value;
  }
  /// 0 if there is none.
  [[nodiscard]] char any_letter() const {
    return present_ ? static_cast<char>('A' + __builtin_ctzll(present_)) : 0;
  }

 private:
  std::uint64_t present_ = 0;
  /// Only those that are present are ever read.
  std::int64_t values_['z' - 'A' + 1];
};

struct LocalSeconds {
  std::int64_t seconds;
  /// If not, the text gave only a date, and any zone in it does not count.
  bool has_time = true;
};

/// The time that the fields name, if they name one and agree. It uses them up.
std::optional<LocalSeconds> resolve_fields(DateFields& fields, DateStyle style);

}  // namespace jaldi
