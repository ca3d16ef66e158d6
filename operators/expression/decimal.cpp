#include "operators/expression/decimal.h"

#include <boost/multiprecision/cpp_int.hpp>

#include "operators/expression/text_parsing.h"
#include "operators/expression/text_printing.h"

namespace jaldi {
namespace {

/// Holds 38 digits shifted by 76 more, the longest intermediate value of a division.
using Huge = boost::multiprecision::int512_t;

Huge shifted(Huge value, int digits) {
  for (; digits > 0; digits -= Type::kMaxPrecision)
    value *= kPowersOfTen[std::min(digits, Type::kMaxPrecision)];
  return value;
}

/// dividend * 10^digits / divisor, for `digits` of either sign.
[[gnu::noinline]] std::optional<Int128> shifted_quotient(const Huge& dividend, const Huge& divisor,
                                                         int digits) {
  const Huge bottom = shifted(abs(divisor), -digits);
  const Huge quotient = (shifted(abs(dividend), digits) * 2 + bottom) / (bottom * 2);
  if (quotient >= kPowersOfTen.back()) return std::nullopt;
  const auto magnitude = static_cast<Int128>(static_cast<UInt128>(quotient));
  return dividend.sign() == divisor.sign() ? magnitude : -magnitude;
}

Huge at_scale(Decimal value, int scale) { return shifted(value.unscaled, scale - value.scale); }

}  // namespace

std::optional<Int128> add_decimals(Decimal left, Decimal right, int scale) {
  const int common = std::max(left.scale, right.scale);
  const auto first = rescale(left.unscaled, left.scale, common);
  const auto second = rescale(right.unscaled, right.scale, common);
  Int128 sum = 0;
  if (first && second && !__builtin_add_overflow(*first, *second, &sum)) {
    return within_precision(rescale(sum, common, scale), Type::kMaxPrecision);
  }
  return shifted_quotient(at_scale(left, common) + at_scale(right, common), 1, scale - common);
}

std::optional<Int128> multiply_decimals(Decimal left, Decimal right, int scale) {
  const int exact_scale = left.scale + right.scale;
  Int128 product = 0;
  if (exact_scale <= Type::kMaxPrecision &&
      !__builtin_mul_overflow(left.unscaled, right.unscaled, &product)) {
    return within_precision(rescale(product, exact_scale, scale), Type::kMaxPrecision);
  }
  return shifted_quotient(Huge(left.unscaled) * right.unscaled, 1, scale - exact_scale);
}

std::optional<Int128> divide_decimals(Decimal dividend, Decimal divisor, int scale) {
  if (divisor.unscaled == 0) return std::nullopt;
  const int digits = scale + divisor.scale - dividend.scale;
  if (digits >= 0 && digits <= Type::kMaxPrecision) {
    if (const auto top = rescale(dividend.unscaled, 0, digits)) return divide_half_up(*top, divisor.unscaled);
  }
  return shifted_quotient(dividend.unscaled, divisor.unscaled, digits);
}

std::optional<Int128> remainder_of_decimals(Decimal dividend, Decimal divisor, int scale) {
  if (divisor.unscaled == 0) return std::nullopt;
  const int common = std::max(dividend.scale, divisor.scale);
  const auto top = rescale(dividend.unscaled, dividend.scale, common);
  const auto bottom = rescale(divisor.unscaled, divisor.scale, common);
  if (top && bottom) return rescale(*top % *bottom, common, scale);
  return shifted_quotient(at_scale(dividend, common) % at_scale(divisor, common), 1, scale - common);
}

double decimal_to_double(Decimal value) {
  // One division of two exact doubles rounds correctly.
  constexpr int kLargestExactPower = 22;
  if (magnitude_of(value.unscaled) <= (1ULL << 53) && value.scale <= kLargestExactPower) {
    return static_cast<double>(static_cast<std::int64_t>(value.unscaled)) /
           static_cast<double>(kPowersOfTen[value.scale]);
  }
  std::string text;
  append_decimal(value.unscaled, value.scale, text);
  return *parse_double(text);
}

Type bounded_decimal(int precision, int scale) {
  constexpr int kLeastCutScale = 6;
  if (precision <= Type::kMaxPrecision) return Type::decimal(std::max(precision, 1), scale);
  return Type::decimal(Type::kMaxPrecision,
                       std::max(Type::kMaxPrecision - (precision - scale), std::min(scale, kLeastCutScale)));
}

}  // namespace jaldi
