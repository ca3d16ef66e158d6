#include <cmath>
#include <numbers>

#include "operators/expression/coercion.h"
#include "operators/expression/decimal.h"
#include "operators/expression/logic.h"
#include "operators/functions/row_functions.h"

// The numeric functions whose own work outweighs a call for each row.

namespace jaldi {
namespace {

using enum TypeKind;

template <double (*kFunction)(double)>
void of_double(CallRow& row) {
  row.give_floating(kFunction(row.floating(0)));
}

template <double (*kFunction)(double)>
void of_ratio(CallRow& row) {
  if (!(std::abs(row.floating(0)) > 1)) of_double<kFunction>(row);
}

/// One step of Newton's method makes it the nearest double, which the C library's is not always.
double cube_root(double value) {
  const long double root = std::cbrt(value);
  return static_cast<double>(std::isnormal(value) ? root - (root * root * root - value) / (3 * root * root)
                                                  : root);
}

double degrees(double value) { return value * (180 / std::numbers::pi); }
double radians(double value) { return value * (std::numbers::pi / 180); }

void factorial(CallRow& row) {
  static constexpr auto kFactorials = [] {
    std::array<std::int64_t, 21> factorials{1};
    for (int n = 1; n <= 20; ++n) factorials[n] = factorials[n - 1] * n;
    return factorials;
  }();
  if (const auto n = static_cast<std::uint64_t>(row.integer(0)); n < kFactorials.size())
    row.give_integer(kFactorials[n]);
}

/// Drops the last `digits` digits, and gives zeros in place of `kept_zeros` of them.
Int128 cut_digits(Int128 value, std::int64_t digits, std::int64_t kept_zeros) {
  return digits > Type::kMaxPrecision ? 0 : value / kPowersOfTen[digits] * kPowersOfTen[kept_zeros];
}

/// Hive cuts the exact value of a DOUBLE, so that 1.15 becomes 1.14.
double truncate_double(double value, std::int64_t places) {
  constexpr double kWholeNumbers = 0x1p53;
  constexpr std::int64_t kLargestExponent = 308;
  if (places < -kLargestExponent) return 0;
  const double unit = std::abs(places) <= Type::kMaxInt64Precision
                          ? static_cast<double>(static_cast<std::int64_t>(kPowersOfTen[std::abs(places)]))
                          : std::pow(10, std::abs(places));
  if (places < 0) return std::trunc(value / unit) * unit + 0.0;
  const double scaled = std::abs(value) * unit;
  if (!(scaled < kWholeNumbers)) return value;
  double whole = std::floor(scaled);
  if (whole == scaled && std::fma(std::abs(value), unit, -scaled) < 0) --whole;
  return std::copysign(whole / unit, value) + 0.0;
}

/// NULL digits count as 0.
void truncate_number(CallRow& row) {
  if (row.is_null(0)) return;
  const std::int64_t places = row.is_null(1) ? 0 : row.integer(1);
  if (row.type(0).is_floating()) return row.give_floating(truncate_double(row.floating(0), places));
  const std::int64_t dropped = row.type(0).scale() - places;
  const int lost_scale = row.type(0).scale() - row.result_type().scale();
  row.give_integer(dropped <= 0 ? row.wide(0) * kPowersOfTen[-lost_scale]
                                : cut_digits(row.wide(0), dropped, dropped - lost_scale));
}

std::optional<Type> resolve_truncation(Arguments& arguments) {
  if (arguments.empty() || arguments.size() > 2 || !arguments[0].type().is_numeric()) return std::nullopt;
  const Expr places = arguments.size() == 2 ? fold_if_constant(arguments[1]) : Expr::integer(0);
  if (!conversion_cost(places.type(), kBigInt)) return std::nullopt;
  arguments = {arguments[0], make_cast(places, kInt)};
  const Type& type = arguments[0].type();
  if (type.kind() != kDecimal || !places.is_literal() || places.value().is_null()) return type;
  const int whole = type.precision() - type.scale();
  const int scale = std::clamp(arguments[1].value().as<int>(), 0, Type::kMaxPrecision - whole);
  return Type::decimal(std::max(whole + scale, 1), scale);
}

template <typename T>
std::int64_t bucket_of(T value, T first, T last, std::int64_t count) {
  if (count <= 0) throw Error(ErrorCode::kData, "width_bucket needs at least one bucket");
  if (first == last) throw Error(ErrorCode::kData, "width_bucket needs two different bounds");
  if (first > last) return bucket_of(-value, -first, -last, count);
  if (value < first || !(value < last)) return value < first ? 0 : count + 1;
  if constexpr (std::is_same_v<T, Int128>) {
    if (!fits_int64(first) || !fits_int64(last)) return bucket_of<long double>(value, first, last, count);
  }
  const T bucket = count * (value - first) / (last - first);
  return bucket < count ? static_cast<std::int64_t>(bucket) + 1 : count;
}

void width_bucket(CallRow& row) {
  row.give_integer(row.type(0).is_floating()
                       ? bucket_of(row.floating(0), row.floating(1), row.floating(2), row.integer(3))
                       : bucket_of(row.wide(0), row.wide(1), row.wide(2), row.integer(3)));
}

std::optional<Type> resolve_width_bucket(Arguments& arguments) {
  const auto is_number = [](const Expr& e) { return e.type().is_numeric() || e.type() == kVoid; };
  if (arguments.size() != 4 || !std::ranges::all_of(arguments, is_number)) return std::nullopt;
  unify(std::span(arguments).first(3));
  arguments[3] = make_cast(arguments[3], kInt);
  return kInt;
}

void add_constant(FunctionRegistry& registry, std::string_view name, double value, std::string_view help) {
  registry.add_rewrite(
      name,
      [value](Arguments& arguments) {
        return arguments.empty() ? Expr::literal(Value::floating(value), kDouble) : Expr();
      },
      help);
}

}  // namespace

void register_number_functions(FunctionRegistry& registry) {
  add_row_functions(
      registry,
      {
          {"sin", {kDouble}, kDouble, of_double<::sin>, "sin(x): the sine of x radians."},
          {"cos", {kDouble}, kDouble, of_double<::cos>, "cos(x): the cosine of x radians."},
          {"tan", {kDouble}, kDouble, of_double<::tan>, "tan(x): the tangent of x radians."},
          {"asin", {kDouble}, kDouble, of_ratio<::asin>, "asin(x): the arc sine; NULL beyond -1 and 1."},
          {"acos", {kDouble}, kDouble, of_ratio<::acos>, "acos(x): the arc cosine; NULL beyond -1 and 1."},
          {"atan", {kDouble}, kDouble, of_double<::atan>, "atan(x): the arc tangent."},
          {"sinh", {kDouble}, kDouble, of_double<::sinh>, "sinh(x): the hyperbolic sine."},
          {"cosh", {kDouble}, kDouble, of_double<::cosh>, "cosh(x): the hyperbolic cosine."},
          {"tanh", {kDouble}, kDouble, of_double<::tanh>, "tanh(x): the hyperbolic tangent."},
          {"cbrt", {kDouble}, kDouble, of_double<cube_root>, "cbrt(x): the cube root."},
          {"degrees", {kDouble}, kDouble, of_double<degrees>, "degrees(x): x radians in degrees."},
          {"radians", {kDouble}, kDouble, of_double<radians>, "radians(x): x degrees in radians."},
          {"factorial",
           {kInt},
           kBigInt,
           factorial,
           "factorial(n): the product of 1 to n; NULL unless n is from 0 to 20."},
      });
  add_row_function(registry, "trunc", resolve_truncation, truncate_number,
                   "trunc(x[, digits]), trunc(date, unit): x cut toward 0; or, as text, the first day of the "
                   "'MM', 'Q' or 'YYYY'.",
                   false);
  add_row_function(
      registry, "width_bucket", resolve_width_bucket, width_bucket,
      "width_bucket(x, first, last, n): which of n equal ranges holds x; 0 before them and n + 1 after.");
  add_constant(registry, "pi", std::numbers::pi, "pi(): 3.14159 and so on.");
  add_constant(registry, "e", std::numbers::e, "e(): the base of the natural logarithm.");
}

}  // namespace jaldi
