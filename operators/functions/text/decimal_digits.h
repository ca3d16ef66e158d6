#pragma once

#include <string>
#include <string_view>

#include "operators/expression/decimal.h"

namespace jaldi {

/// A finite number as its decimal digits, for printing it rounded.
class DecimalDigits {
 public:
  explicit DecimalDigits(Decimal value);
  /// The fewest digits that read back as the same double.
  explicit DecimalDigits(double value);

  [[nodiscard]] bool is_negative() const { return negative_; }
  [[nodiscard]] bool is_zero() const { return digits_.empty(); }
  /// How many digits stand before the point, or the opposite of how many zeros follow it; 1 for zero.
  [[nodiscard]] int whole_digits() const { return is_zero() ? 1 : point_; }
  [[nodiscard]] int fraction_digits() const;

  /// Multiplies it by a power of ten.
  void shift(int places) { point_ += places; }
  /// Both round to so many digits after the point. A double's tie is one only if the double is exact.
  void round_half_up(int places);
  void round_half_even(int places);

  /// With at least `least` digits, and a comma between groups of `group` unless that is 0.
  void append_whole(int least, int group, std::string& out) const;
  void append_fraction(int places, std::string& out) const;

 private:
  [[nodiscard]] char digit(int index) const;
  void cut(int kept, bool up);

  bool negative_;
  /// Without zeros at either end.
  std::string digits_;
  int point_ = 0;
  /// The double that the digits stand for, or 0.
  double source_ = 0;
};

}  // namespace jaldi
