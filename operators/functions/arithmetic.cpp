#include <cmath>

#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/functions/decimal_arithmetic.h"
#include "operators/functions/families.h"

namespace jaldi {
namespace {

using enum TypeKind;
using Arguments = std::vector<Expr>;

/// The integer or floating type in which the operands are computed. Strings count as DOUBLE, and so does a
/// DECIMAL that meets no other exact number.
std::optional<Type> computing_type(const Arguments& arguments) {
  TypeKind widest = kVoid;
  for (const Expr& argument : arguments) {
    const Type& type = argument.type();
    if (!type.is_numeric() && !type.is_text() && type.kind() != kVoid) return std::nullopt;
    widest = std::max(widest, type.is_text() ? kDouble : type.kind());
  }
  return widest == kVoid || widest == kDecimal ? kDouble : widest;
}

template <std::size_t kCount>
std::optional<Type> resolve_numbers(Arguments& arguments) {
  auto type = arguments.size() == kCount ? computing_type(arguments) : std::nullopt;
  if (type) cast_all(arguments, *type);
  return type;
}

template <std::size_t kCount>
std::optional<Type> resolve_integers(Arguments& arguments) {
  if (std::ranges::all_of(arguments, [](const Expr& argument) { return argument.type() == kVoid; }))
    cast_all(arguments, kBigInt);
  const auto type = computing_type(arguments);
  return type && type->is_integer() ? resolve_numbers<kCount>(arguments) : std::nullopt;
}

/// Calls `function.template operator()<T>()` with the C++ type of an integer type, or a floating one if
/// allowed.
template <bool kFloating, typename Function>
Column visit_number(const Type& type, Function function) {
  return visit_primitive(type.storage(), [&]<typename T>() -> Column {
    if constexpr (std::is_floating_point_v<T> ? kFloating : sizeof(T) <= sizeof(std::int64_t)) {
      return function.template operator()<T>();
    }
    internal_error("arithmetic on a type that is not a number");
  });
}

/// A loop for each place of a constant, so that all vectorise.
template <typename T, typename Operation>
void compute_all(const Column& left, const Column& right, std::size_t rows, T* __restrict out) {
  const T* first = left.base().values<T>();
  const T* second = right.base().values<T>();
  const Operation operation;
  if (!left.is_flat()) {
    for (std::size_t row = 0; row < rows; ++row) out[row] = operation(*first, second[row]);
  } else if (!right.is_flat()) {
    for (std::size_t row = 0; row < rows; ++row) out[row] = operation(first[row], *second);
  } else {
    for (std::size_t row = 0; row < rows; ++row) out[row] = operation(first[row], second[row]);
  }
}

/// For operations that cannot fail, and so may run on NULL rows too.
template <typename Operation>
Column total_operation(const KernelInput& input) {
  std::array operands{plain_operand(input.arguments[0]), plain_operand(input.arguments[1])};
  if (!operands[0].is_flat()) operands[1] = operands[1].flatten();
  return visit_number<true>(input.type, [&]<typename T>() {
    FlatParts parts{.values = Buffer::of<T>(input.rows), .validity = combined_validity(operands, input.rows)};
    compute_all<T, Operation>(operands[0], operands[1], input.rows, parts.values.data<T>());
    return Column::flat(input.type, input.rows, std::move(parts));
  });
}

template <typename Operation>
Column bitwise(const KernelInput& input) {
  return visit_number<false>(input.type, [&]<typename T>() {
    return map_rows(input, [](T left, T right) { return static_cast<T>(Operation()(left, right)); });
  });
}

Column complement(const KernelInput& input) {
  return visit_number<false>(input.type, [&]<typename T>() {
    return map_rows(input, [](T value) { return static_cast<T>(~value); });
  });
}

template <typename T>
T remainder_of(T dividend, T divisor) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fmod(dividend, divisor);
  } else {
    return divisor == -1 ? 0 : dividend % divisor;  // The smallest integer % -1 would trap.
  }
}

Kernel modulo_kernel(bool positive) {
  return [positive](const KernelInput& input) {
    return visit_number<true>(input.type, [&]<typename T>() {
      return map_rows(input, [=](T dividend, T divisor) -> std::optional<T> {
        if (divisor == 0) return std::nullopt;
        const T remainder = remainder_of(dividend, divisor);
        return positive
                   ? static_cast<T>(remainder_of<decltype(remainder + divisor)>(remainder + divisor, divisor))
                   : remainder;
      });
    });
  };
}

std::optional<double> divide(double dividend, double divisor) {
  return divisor == 0 ? std::nullopt : std::optional(dividend / divisor);
}

Expr rewrite_quotient(Arguments& arguments, const CallContext& context) {
  if (arguments.size() != 2 || !arguments[0].type().is_integer() || !arguments[1].type().is_integer())
    return {};
  const std::string level = context.settings.get(Setting<std::string>{"hive.compat"});
  if (level != "0.13" && level != "latest") return {};
  for (Expr& argument : arguments) argument = make_cast(argument, as_decimal(argument.type()));
  return {};
}

std::int64_t divide_integers(std::int64_t dividend, std::int64_t divisor) {
  if (divisor == 0) throw Error(ErrorCode::kData, "DIV by zero");
  return divisor == -1 ? -dividend : dividend / divisor;
}

std::optional<Type> resolve_negation(Arguments& arguments) {
  if (arguments.size() == 1 && (arguments[0].type().kind() == kDecimal || is_interval(arguments[0].type())))
    return arguments[0].type();
  return resolve_numbers<1>(arguments);
}

Column negate(const KernelInput& input) {
  if (input.type.kind() == kDecimal || input.type.kind() == kIntervalDayTime) {
    return map_rows(input, [](Decimal value) { return -value.unscaled; });
  }
  return visit_number<true>(input.type, [&]<typename T>() {
    return map_rows(input, [](T value) { return static_cast<T>(-value); });
  });
}

Expr rewrite_positive(Arguments& arguments) {
  return arguments.size() == 1 && (computing_type(arguments) || is_interval(arguments[0].type()))
             ? arguments[0]
             : Expr();
}

/// As in Java, only the low bits of the distance count.
template <typename T>
constexpr T shift_left(T value, std::int32_t distance) {
  return value << (distance & (8 * sizeof(T) - 1));
}

template <typename T, typename Shifted = T>
constexpr T shift_right(T value, std::int32_t distance) {
  return static_cast<T>(static_cast<Shifted>(value) >> (distance & (8 * sizeof(T) - 1)));
}

template <typename T>
void register_shifts(FunctionRegistry& registry) {
  registry.add<shift_left<T>>("shiftleft", "shiftleft(a, n): an INT's or BIGINT's bits moved n places left.");
  registry.add<shift_right<T>>("shiftright",
                               "shiftright(a, n): the bits moved n places right, with copies of the sign.");
  registry.add<shift_right<T, std::make_unsigned_t<T>>>(
      "shiftrightunsigned", "shiftrightunsigned(a, n): the bits moved n places right, with zeros.");
}

void add_operator(FunctionRegistry& registry, std::string_view name, Arithmetic operation, Kernel kernel,
                  std::string_view help) {
  registry.add(decimal_operator(name, operation), help);
  registry.add({.name = std::string(name), .resolve = resolve_numbers<2>, .kernel = std::move(kernel)});
}

}  // namespace

void register_arithmetic(FunctionRegistry& registry) {
  using enum Arithmetic;
  add_operator(registry, "+", kAdd, total_operation<std::plus<>>,
               "a + b: the sum of numbers, or a date or time moved by an interval.");
  add_operator(registry, "-", kSubtract, total_operation<std::minus<>>,
               "a - b: the difference of numbers, dates, times or intervals.");
  add_operator(registry, "*", kMultiply, total_operation<std::multiplies<>>,
               "a * b: the product of two numbers.");
  add_operator(registry, "%", kModulo, modulo_kernel(false),
               "a % b: the remainder, with the sign of a; NULL if b is 0.");
  add_operator(registry, "pmod", kPositiveModulo, modulo_kernel(true),
               "pmod(a, b): the remainder, with the sign of b; NULL if b is 0.");
  registry.add_alias("mod", "%");
  register_shifts<std::int32_t>(registry);
  register_shifts<std::int64_t>(registry);
  registry.add(decimal_operator("/", kDivide), "a / b: the quotient of two numbers; NULL if b is 0.");
  registry.add<divide>("/");
  registry.add_rewrite("/", rewrite_quotient);
  registry.add<divide_integers>("div", "a DIV b: the whole quotient of two integers.");
  registry.add({.name = "negative", .resolve = resolve_negation, .kernel = negate},
               "-a: a number or interval with the other sign.");
  registry.add_rewrite("positive", rewrite_positive, "+a: the number or interval itself.");
  registry.add({.name = "&", .resolve = resolve_integers<2>, .kernel = bitwise<std::bit_and<>>},
               "a & b: the bits set in both integers.");
  registry.add({.name = "|", .resolve = resolve_integers<2>, .kernel = bitwise<std::bit_or<>>},
               "a | b: the bits set in either integer.");
  registry.add({.name = "^", .resolve = resolve_integers<2>, .kernel = bitwise<std::bit_xor<>>},
               "a ^ b: the bits in which two integers differ.");
  registry.add({.name = "~", .resolve = resolve_integers<1>, .kernel = complement},
               "~a: an integer with every bit flipped.");
}

}  // namespace jaldi
