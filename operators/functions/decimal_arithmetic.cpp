#include "operators/functions/decimal_arithmetic.h"

#include "operators/expression/cast.h"
#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/expression/row_kernel.h"
#include "operators/expression/simd_kernels.h"
#include "runtime/columns/tabulate.h"

namespace jaldi {
namespace {

using enum Arithmetic;

/// An integer literal counts by its digits, and any other integer by its type.
Expr to_decimal_operand(const Expr& operand) {
  const bool has_digits = operand.type().is_integer() && operand.is_literal() && !operand.value().is_null();
  return make_cast(operand, has_digits ? Type::decimal(count_digits(operand.value().as_integer()), 0)
                                       : as_decimal(operand.type()));
}

Type result_type(Arithmetic operation, const Type& left, const Type& right) {
  constexpr int kLeastQuotientScale = 6;
  const int left_whole = left.precision() - left.scale(), right_whole = right.precision() - right.scale();
  const int scale = std::max(left.scale(), right.scale());
  switch (operation) {
    case kAdd:
    case kSubtract: return bounded_decimal(std::max(left_whole, right_whole) + scale + 1, scale);
    case kMultiply:
      return bounded_decimal(left.precision() + right.precision() + 1, left.scale() + right.scale());
    case kDivide: {
      const int quotient_scale = std::max(kLeastQuotientScale, left.scale() + right.precision() + 1);
      return bounded_decimal(left_whole + right.scale() + quotient_scale, quotient_scale);
    }
    case kModulo: return bounded_decimal(std::min(left_whole, right_whole) + scale, scale);
    default: return bounded_decimal(std::max(left_whole, right_whole) + scale, scale);
  }
}

/// Computes in 64 bits whatever the types, and gives no column unless the batch's magnitudes prove that
/// right.
Column compute_narrow(Arithmetic operation, const KernelInput& input) {
  if (operation > kMultiply || input.arguments[0].storage() != Storage::kInt64 ||
      input.arguments[1].storage() != Storage::kInt64) {
    return {};
  }
  const int left_scale = input.arguments[0].type().scale(), right_scale = input.arguments[1].type().scale();
  const int scale = operation == kMultiply ? left_scale + right_scale : std::max(left_scale, right_scale);
  if (scale > Type::kMaxInt64Precision) return {};

  const std::array operands{plain_operand(input.arguments[0]), plain_operand(input.arguments[1])};
  Buffer values = Buffer::of<std::int64_t>(input.rows);
  UInt128 bound = 0;
  if (operation == kMultiply) {
    const auto [left, right] = simd::multiply(operands[0], operands[1], values.data<std::int64_t>());
    bound = UInt128{left} * right;
  } else {
    const auto left_factor = static_cast<std::int64_t>(kPowersOfTen[scale - left_scale]);
    const auto right_factor = static_cast<std::int64_t>(kPowersOfTen[scale - right_scale]);
    const auto [left, right] =
        simd::add_scaled(operands[0], left_factor, operands[1],
                         operation == kAdd ? right_factor : -right_factor, values.data<std::int64_t>());
    bound = UInt128{left} * left_factor + UInt128{right} * right_factor;
  }
  if (bound > std::numeric_limits<std::int64_t>::max()) return {};
  const Type exact = scale == input.type.scale() ? input.type : Type::decimal(Type::kMaxPrecision, scale);
  FlatParts parts{
      .values = std::move(values), .validity = combined_validity(operands, input.rows), .narrow = true};
  return cast_column(Column::flat(exact, input.rows, std::move(parts)), input.type);
}

/// Of 64-bit values. It gives no column if a divisor is 0 or a quotient needs more bits.
Column divide_each(const KernelInput& input, std::int64_t power) {
  const ColumnView<std::int64_t> dividends(input.arguments[0]), divisors(input.arguments[1]);
  bool fits = true;
  const Column quotients = tabulate_column<std::int64_t>(
      input.type, input.rows, combined_validity(input.arguments, input.rows), [&](std::size_t row) {
        const std::int64_t divisor = divisors[row];
        const Int128 quotient = divide_half_up(Int128{dividends[row]} * power, divisor == 0 ? 1 : divisor);
        fits &= (divisor != 0 || !divisors.is_valid(row)) && fits_int64(quotient);
        return quotient;
      });
  return fits ? quotients : Column();
}

/// As compute_narrow, for a division. A constant that divides a power of ten leaves only a multiplication.
Column divide_narrow(const KernelInput& input) {
  const Column& divisors = input.arguments[1];
  const int digits = input.type.scale() + divisors.type().scale() - input.arguments[0].type().scale();
  if (input.arguments[0].storage() != Storage::kInt64 || divisors.storage() != Storage::kInt64 ||
      digits < 0 || digits > Type::kMaxInt64Precision) {
    return {};
  }
  const auto power = static_cast<std::int64_t>(kPowersOfTen[digits]);
  if (divisors.encoding() != Encoding::kConstant || divisors.is_null(0)) return divide_each(input, power);
  const std::int64_t divisor = divisors.base().values<std::int64_t>()[0];
  if (divisor == 0) return {};
  const bool is_exact = power % divisor == 0;
  const std::int64_t factor = is_exact ? power / divisor : power;
  const Column dividends = plain_operand(input.arguments[0]);
  const Buffer values = Buffer::of<std::int64_t>(input.rows);
  const std::span quotients(values.data<std::int64_t>(), input.rows);
  const UInt128 bound =
      simd::add_scaled(dividends, factor, divisors, 0, quotients.data()).left * magnitude_of(factor);
  if (bound > std::numeric_limits<std::int64_t>::max() || !fits_precision(bound, input.type.precision()))
    return {};
  if (!is_exact) {
    for (std::int64_t& value : quotients) value = static_cast<std::int64_t>(divide_half_up(value, divisor));
  }
  return Column::flat(input.type, input.rows,
                      {.values = values,
                       .validity = combined_validity({&dividends, 1}, input.rows),
                       .narrow = input.type.storage() == Storage::kInt128});
}

std::optional<Int128> compute_row(Arithmetic operation, Decimal left, Decimal right, int scale) {
  switch (operation) {
    case kAdd: return add_decimals(left, right, scale);
    case kSubtract: return add_decimals(left, {-right.unscaled, right.scale}, scale);
    case kMultiply: return multiply_decimals(left, right, scale);
    case kDivide: return divide_decimals(left, right, scale);
    default: break;
  }
  const auto remainder = remainder_of_decimals(left, right, scale);
  const bool wrong_sign = operation == kPositiveModulo && remainder && *remainder != 0 &&
                          (*remainder < 0) != (right.unscaled < 0);
  return wrong_sign ? add_decimals({*remainder, scale}, right, scale) : remainder;
}

}  // namespace

ScalarFunction decimal_operator(std::string_view name, Arithmetic operation) {
  const auto resolve = [operation](std::vector<Expr>& arguments) -> std::optional<Type> {
    if (arguments.size() != 2 || !is_exact_number(arguments[0].type()) ||
        !is_exact_number(arguments[1].type()) ||
        (arguments[0].type().is_integer() && arguments[1].type().is_integer())) {
      return std::nullopt;
    }
    for (Expr& argument : arguments) argument = to_decimal_operand(argument);
    return result_type(operation, arguments[0].type(), arguments[1].type());
  };
  const auto kernel = [operation](const KernelInput& input) {
    if (Column narrow = operation == kDivide ? divide_narrow(input) : compute_narrow(operation, input))
      return narrow;
    return map_rows(input, [&](Decimal left, Decimal right) {
      return within_precision(compute_row(operation, left, right, input.type.scale()),
                              input.type.precision());
    });
  };
  return {.name = std::string(name), .resolve = resolve, .kernel = kernel};
}

}  // namespace jaldi
