#pragma once

#include <optional>

#include "runtime/types/native.h"

// Arithmetic on unscaled DECIMAL values. Rounding is half up (away from zero), as in Hive.
// A result of more than 38 digits is nullopt; callers check a smaller precision with fits_precision.

namespace jaldi {

constexpr UInt128 magnitude_of(Int128 value) { return value < 0 ? -static_cast<UInt128>(value) : value; }
constexpr bool fits_int64(Int128 value) { return static_cast<std::int64_t>(value) == value; }

constexpr bool fits_precision(Int128 unscaled, int precision) {
  return magnitude_of(unscaled) < static_cast<UInt128>(kPowersOfTen[precision]);
}

constexpr std::optional<Int128> within_precision(std::optional<Int128> unscaled, int precision) {
  return unscaled && fits_precision(*unscaled, precision) ? unscaled : std::nullopt;
}

/// At least 1.
constexpr int count_digits(Int128 value) {
  int digits = 1;
  while (digits <= Type::kMaxPrecision && !fits_precision(value, digits)) ++digits;
  return digits;
}

/// `divisor` is not 0.
constexpr Int128 divide_half_up(Int128 dividend, Int128 divisor) {
  const UInt128 top = magnitude_of(dividend);
  const UInt128 bottom = magnitude_of(divisor);
  UInt128 quotient = (top | bottom) >> 64
                         ? top / bottom
                         : static_cast<std::uint64_t>(top) / static_cast<std::uint64_t>(bottom);
  const UInt128 remainder = top - quotient * bottom;
  quotient += remainder >= bottom - remainder;
  return static_cast<Int128>((dividend < 0) != (divisor < 0) ? -quotient : quotient);
}

/// Both scales are from 0 to 38.
constexpr std::optional<Int128> rescale(Int128 unscaled, int from_scale, int to_scale) {
  if (to_scale < from_scale) return divide_half_up(unscaled, kPowersOfTen[from_scale - to_scale]);
  if (!fits_precision(unscaled, Type::kMaxPrecision - (to_scale - from_scale))) return std::nullopt;
  return unscaled * kPowersOfTen[to_scale - from_scale];
}

struct Decimal {
  Int128 unscaled = 0;
  int scale = 0;
};

/// Each gives the exact result rounded to `scale`, however long the intermediate values are.
std::optional<Int128> add_decimals(Decimal left, Decimal right, int scale);
std::optional<Int128> multiply_decimals(Decimal left, Decimal right, int scale);
/// These two are nullopt for a divisor of 0. An average is divide_decimals({sum, s}, {count, 0}, scale).
std::optional<Int128> divide_decimals(Decimal dividend, Decimal divisor, int scale);
std::optional<Int128> remainder_of_decimals(Decimal dividend, Decimal divisor, int scale);

/// The nearest double.
double decimal_to_double(Decimal value);

/// The type that Hive gives a computed DECIMAL: past 38 digits the fraction is cut, but not below 6 digits.
Type bounded_decimal(int precision, int scale);

}  // namespace jaldi
