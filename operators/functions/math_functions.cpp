#include <charconv>
#include <cmath>
#include <random>

#include "operators/expression/calendar.h"
#include "operators/expression/cast.h"
#include "operators/expression/coercion.h"
#include "operators/expression/comparison.h"
#include "operators/expression/logic.h"
#include "operators/expression/text_parsing.h"
#include "operators/functions/families.h"
#include "operators/functions/java_random.h"

namespace jaldi {
namespace {

using enum TypeKind;
using Arguments = std::vector<Expr>;

enum class Ties { kUp, kToEven };

/// Drops the last `digits` digits, which is more than 0.
Int128 drop_digits(Int128 value, std::int64_t digits, Ties ties) {
  if (digits > Type::kMaxPrecision) return 0;
  const Int128 unit = kPowersOfTen[digits];
  const Int128 rounded = divide_half_up(value, unit);
  const bool odd_tie = ties == Ties::kToEven && rounded % 2 != 0 &&
                       magnitude_of(value % unit) == static_cast<UInt128>(unit / 2);
  return odd_tie ? value / unit : rounded;
}

/// Rounds to `digits` after the point, or before it if that is negative, and gives the result at `scale`.
std::optional<Int128> round_decimal(Decimal value, std::int64_t digits, int scale, Ties ties) {
  if (digits >= value.scale) return rescale(value.unscaled, value.scale, scale);
  const Int128 kept = drop_digits(value.unscaled, value.scale - digits, ties);
  return kept == 0 ? 0 : rescale(kept, 0, static_cast<int>(scale - digits));
}

/// Hive rounds the digits that a double prints with: 2.675 gives 2.68, although the double is a little less.
double round_printed_digits(double value, std::int64_t digits, Ties ties) {
  char buffer[32];
  const std::string_view text(
      buffer, std::to_chars(std::begin(buffer), std::end(buffer), value, std::chars_format::scientific).ptr);
  constexpr int kScale = 17;
  const std::size_t e = text.find('e');
  const std::int64_t dropped = kScale - *parse_integer(text.substr(e + 1)) - digits;
  if (dropped <= 0) return value;
  const Int128 kept =
      drop_digits(*parse_decimal(text.substr(0, e), Type::kMaxPrecision, kScale), dropped, ties);
  return *parse_double(std::to_string(static_cast<std::int64_t>(kept)) + "e" + std::to_string(-digits));
}

double round_double(double value, std::int32_t digits, Ties ties) {
  if (!std::isfinite(value)) return value;
  if (digits >= 0 && digits <= Type::kMaxInt64Precision) {
    // Far from a tie and well inside a double's precision, the scaling's error cannot change the result.
    constexpr double kSafeSize = 1e11, kSafeDistance = 0.499;
    const auto unit = static_cast<double>(static_cast<std::int64_t>(kPowersOfTen[digits]));
    const double scaled = value * unit, nearest = std::nearbyint(scaled);
    if (std::abs(scaled) < kSafeSize && std::abs(scaled - nearest) < kSafeDistance)
      return nearest / unit + 0.0;
  }
  return round_printed_digits(value, digits, ties);
}

std::optional<Type> resolve_round(Arguments& arguments) {
  if (arguments.empty() || arguments.size() > 2) return std::nullopt;
  Expr digits =
      arguments.size() == 2 ? fold_if_constant(arguments[1]) : Expr::literal(Value::integer(0), kInt);
  Type type =
      arguments[0].type().is_text() || arguments[0].type().kind() == kVoid ? kDouble : arguments[0].type();
  if (!type.is_numeric() || !conversion_cost(digits.type(), kBigInt) ||
      (type.kind() == kDecimal && !digits.is_literal())) {
    return std::nullopt;
  }
  digits = make_cast(digits, kInt);
  arguments = {make_cast(arguments[0], type), digits};
  if (type.kind() != kDecimal || digits.value().is_null()) return type;
  const auto kept = static_cast<int>(digits.value().as_integer());
  const int whole = type.precision() - type.scale() + (kept < type.scale());
  const int scale = std::clamp(kept, 0, Type::kMaxPrecision);
  return Type::decimal(std::min(whole + scale, Type::kMaxPrecision), scale);
}

Kernel round_kernel(Ties ties) {
  return [ties](const KernelInput& input) {
    const Type& type = input.type;
    if (type.kind() == kDecimal) {
      // As a cast to fewer digits does.
      if (const Column& digits = input.arguments[1];
          ties == Ties::kUp && digits.value_at(0) == Value::integer(type.scale())) {
        return cast_column(input.arguments[0], type);
      }
      return map_rows(input, [&](Decimal value, std::int32_t digits) {
        return within_precision(round_decimal(value, digits, type.scale(), ties), type.precision());
      });
    }
    const Type wide = type.is_floating() ? kDouble : kBigInt;
    const std::array arguments{cast_column(input.arguments[0], wide), input.arguments[1]};
    const KernelInput widened{arguments, wide, input.rows};
    if (type.is_floating()) {
      return cast_column(
          map_rows(widened,
                   [=](double value, std::int32_t digits) { return round_double(value, digits, ties); }),
          type);
    }
    return cast_column(
        map_rows(widened,
                 [=](std::int64_t value, std::int32_t digits) {
                   return static_cast<std::int64_t>(*round_decimal({value, 0}, digits, 0, ties));
                 }),
        type);
  };
}

std::optional<Type> resolve_decimal(Arguments& arguments) {
  return arguments.size() == 1 && arguments[0].type().kind() == kDecimal ? std::optional(arguments[0].type())
                                                                         : std::nullopt;
}

std::optional<Type> resolve_whole_decimal(Arguments& arguments) {
  const auto type = resolve_decimal(arguments);
  return type ? std::optional(bounded_decimal(type->precision() - type->scale() + 1, 0)) : std::nullopt;
}

Int128 floor_decimal(Decimal value) {
  const Int128 unit = kPowersOfTen[value.scale];
  if (!fits_int64(value.unscaled) || !fits_int64(unit)) return floor_divide(value.unscaled, unit);
  return floor_divide(static_cast<std::int64_t>(value.unscaled), static_cast<std::int64_t>(unit));
}
Int128 ceil_decimal(Decimal value) { return -floor_decimal({-value.unscaled, value.scale}); }
std::int64_t floor_double(double value) { return saturate<std::int64_t>(std::floor(value)); }
std::int64_t ceil_double(double value) { return saturate<std::int64_t>(std::ceil(value)); }

template <typename T>
T absolute(T value) {
  if constexpr (std::is_floating_point_v<T>) return std::fabs(value);
  return value < 0 ? -value : value;
}
Int128 absolute_decimal(Decimal value) { return absolute(value.unscaled); }

double sign(double value) { return (value > 0) - (value < 0); }
std::int32_t sign_of_decimal(Decimal value) { return (value.unscaled > 0) - (value.unscaled < 0); }

/// Unlike C's, Java's is NaN for 1 to the power of NaN or infinity.
double power(double base, double exponent) {
  return std::fabs(base) == 1 && !std::isfinite(exponent) ? std::nan("") : std::pow(base, exponent);
}
double exponential(double value) { return std::exp(value); }
std::optional<double> square_root(double value) {
  return value < 0 ? std::nullopt : std::optional(std::sqrt(value));
}
std::optional<double> natural_log(double value) {
  return value <= 0 ? std::nullopt : std::optional(std::log(value));
}
std::optional<double> decimal_log(double value) {
  return value <= 0 ? std::nullopt : std::optional(std::log10(value));
}
std::optional<double> log_to_base(double base, double value) {
  return base <= 1 || value <= 0 ? std::nullopt : std::optional(std::log(value) / std::log(base));
}
std::optional<double> binary_log(double value) { return log_to_base(2, value); }

std::optional<Type> resolve_extreme(Arguments& arguments) {
  std::optional<Type> type = kVoid;
  for (const Expr& argument : arguments)
    type = type ? find_comparison_type(*type, argument.type()) : std::nullopt;
  if (arguments.size() < 2 || !type || type->is_nested()) return std::nullopt;
  cast_all(arguments, *type);
  return type;
}

/// Keeps, for each row, the argument that `beats` all others.
Kernel extreme_kernel(Comparison beats) {
  return [beats](const KernelInput& input) {
    const std::size_t width = width_of(input.type.storage());
    FlatParts parts{.values = Buffer::allocate(input.rows * width),
                    .validity = combined_validity(input.arguments, input.rows)};
    const Column best = Column::flat(input.type, input.rows, parts);
    const Buffer winners = Buffer::of<RowId>(input.rows);
    for (const Column& argument : input.arguments) {
      const Column values = argument.flatten();
      Selection better = Selection::all(input.rows);
      if (&argument != input.arguments.data()) {
        better = {winners.data<RowId>(), select_compared(beats, values, best, better, winners.data<RowId>())};
      }
      visit_width(values.storage(), [&]<typename T>() {
        for (std::size_t i = 0; i < better.size; ++i)
          parts.values.data<T>()[better[i]] = values.values<T>()[better[i]];
      });
      share_string_data(values, parts);
    }
    return Column::flat(input.type, input.rows, std::move(parts));
  };
}

/// A seed gives Hive's numbers.
class RandomKernel {
 public:
  Column operator()(const KernelInput& input) {
    if (!random_) random_.emplace(seed(input.arguments));
    const Buffer values = Buffer::of<double>(input.rows);
    std::generate_n(values.data<double>(), input.rows, [&] { return random_->next_double(); });
    return Column::flat(kDouble, input.rows, {.values = values});
  }

 private:
  static std::uint64_t seed(std::span<const Column> arguments) {
    if (!arguments.empty()) return arguments[0].is_null(0) ? 0 : arguments[0].value_at(0).as<std::uint64_t>();
    std::random_device device;
    return std::uint64_t{device()} << 32 | device();
  }

  std::optional<JavaRandom> random_;
};

}  // namespace

void register_math_functions(FunctionRegistry& registry) {
  registry.add({.name = "round", .resolve = resolve_round, .kernel = round_kernel(Ties::kUp)},
               "round(x[, digits]): x rounded half up. For a DECIMAL, the digits must be constant.");
  registry.add({.name = "bround", .resolve = resolve_round, .kernel = round_kernel(Ties::kToEven)},
               "bround(x[, digits]): x rounded half to even. For a DECIMAL, the digits must be constant.");
  registry.add<floor_double>("floor", "floor(x): the largest whole number that is not above x.");
  registry.add({.name = "floor", .resolve = resolve_whole_decimal, .kernel = map_rows<floor_decimal>});
  registry.add<ceil_double>("ceil", "ceil(x): the smallest whole number that is not below x.");
  registry.add({.name = "ceil", .resolve = resolve_whole_decimal, .kernel = map_rows<ceil_decimal>});
  registry.add_alias("ceiling", "ceil");
  registry.add<absolute<std::int32_t>>("abs", "abs(x): x without its sign.");
  registry.add<absolute<std::int64_t>>("abs");
  registry.add<absolute<double>>("abs");
  registry.add({.name = "abs", .resolve = resolve_decimal, .kernel = map_rows<absolute_decimal>});
  registry.add<sign>("sign", "sign(x): -1, 0 or 1.");
  registry.add<sign_of_decimal>("sign");
  registry.add<power>("power", "power(x, y): x to the power of y.");
  registry.add_alias("pow", "power");
  registry.add<square_root>("sqrt", "sqrt(x): the square root; NULL below 0.");
  registry.add<exponential>("exp", "exp(x): e to the power of x.");
  registry.add<natural_log>("ln", "ln(x): the natural logarithm; NULL unless x is above 0.");
  registry.add<natural_log>("log",
                            "log([base, ]x): the logarithm; NULL unless the base is above 1 and x above 0.");
  registry.add<log_to_base>("log");
  registry.add<decimal_log>("log10", "log10(x): the logarithm to base 10; NULL unless x is above 0.");
  registry.add<binary_log>("log2", "log2(x): the logarithm to base 2; NULL unless x is above 0.");
  registry.add(
      {.name = "greatest", .resolve = resolve_extreme, .kernel = extreme_kernel(Comparison::kGreater)},
      "greatest(a, b, ...): the largest value; NULL if any is.");
  registry.add({.name = "least", .resolve = resolve_extreme, .kernel = extreme_kernel(Comparison::kLess)},
               "least(a, b, ...): the smallest value; NULL if any is.");
  for (const auto& parameters : {std::vector<TypeKind>(), std::vector{kBigInt}}) {
    registry.add({.name = "rand",
                  .parameters = parameters,
                  .result = kDouble,
                  .kernel = RandomKernel(),
                  .strict = false,
                  .deterministic = false},
                 "rand([seed]): a random number from 0 up to, but not including, 1.");
  }
}

}  // namespace jaldi
