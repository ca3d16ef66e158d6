#include "operators/expression/coercion.h"
#include "operators/expression/comparison.h"
#include "operators/expression/logic.h"
#include "operators/expression/text_parsing.h"
#include "operators/functions/families.h"

namespace jaldi {
namespace {

using enum TypeKind;
using Arguments = std::vector<Expr>;

bool is_condition(const Expr& expr) { return expr.type().kind() == kBoolean || expr.type().kind() == kVoid; }

/// AND, OR and NOT read numbers and strings as conditions too.
bool is_truth_value(const Expr& expr) { return expr.type().kind() <= kChar; }

std::optional<Type> resolve_connective(Arguments& arguments) {
  if (arguments.size() < 2 || !std::ranges::all_of(arguments, is_truth_value)) return std::nullopt;
  cast_all(arguments, kBoolean);
  return kBoolean;
}

Column fail_with_message(const KernelInput& input) {
  const Column& messages = input.arguments[0];
  for (std::size_t row = 0; row < input.rows; ++row) {
    if (!messages.is_null(row)) throw Error(ErrorCode::kData, messages.value_at(row).as_string());
  }
  return Column::constant(kBoolean, Value(), input.rows);
}

Expr rewrite_negated_value(Arguments& arguments) {
  if (arguments.size() == 1 && is_truth_value(arguments[0])) cast_all(arguments, kBoolean);
  return {};
}

/// Maps are equal whatever the order of their entries.
bool unify_for_equality(Arguments& arguments) {
  if (!unify_for_comparison(arguments)) return false;
  for (Expr& argument : arguments) {
    if (argument.type().kind() == kMap && !argument.is_call(kSortedMap))
      argument = fold_if_constant(make_call(kSortedMap, {argument}));
  }
  return true;
}

std::optional<Type> resolve_equality(Arguments& arguments) {
  return arguments.size() == 2 && unify_for_equality(arguments) ? std::optional<Type>(kBoolean)
                                                                : std::nullopt;
}

std::optional<Type> resolve_ordering(Arguments& arguments) {
  const bool nested =
      std::ranges::any_of(arguments, [](const Expr& argument) { return argument.type().is_nested(); });
  return nested ? std::nullopt : resolve_equality(arguments);
}

std::optional<Type> resolve_in(Arguments& arguments) {
  if (arguments.size() < 2 || !unify_for_equality(arguments)) return std::nullopt;
  for (Expr& member : std::span(arguments).subspan(1)) member = fold_if_constant(member);
  return kBoolean;
}

/// A string is compared with the strings in its list as text, whatever else the list holds.
Expr rewrite_mixed_list(Arguments& arguments) {
  if (arguments.empty() || !arguments[0].type().is_text() || !arguments[0].is_deterministic()) return {};
  Arguments texts{arguments[0]}, others{arguments[0]};
  for (const Expr& member : std::span(arguments).subspan(1))
    (member.type().is_text() || member.type() == kVoid ? texts : others).push_back(member);
  if (texts.size() == 1 || others.size() == 1) return {};
  return make_or(
      {fold_if_constant(make_call(calls::kIn, texts)), fold_if_constant(make_call(calls::kIn, others))});
}

std::optional<Type> resolve_null_test(Arguments& arguments) {
  return arguments.size() == 1 ? std::optional<Type>(kBoolean) : std::nullopt;
}

std::optional<Type> resolve_case(Arguments& arguments) {
  if (arguments.size() < 2) return std::nullopt;
  Arguments values;
  for (std::size_t i = 0; i + 1 < arguments.size(); i += 2) {
    if (!is_condition(arguments[i])) return std::nullopt;
    values.push_back(arguments[i + 1]);
  }
  values.push_back(arguments.size() % 2 == 1 ? arguments.back() : Expr::literal(Value(), kVoid));
  const auto type = unify(values);
  if (!type) return std::nullopt;
  arguments.resize(values.size() * 2 - 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] =
        i % 2 == 1 || i + 1 == arguments.size() ? values[i / 2] : make_cast(arguments[i], kBoolean);
  }
  return type;
}

std::optional<Type> resolve_coalesce(Arguments& arguments) {
  return arguments.empty() ? std::nullopt : unify(arguments);
}

Kernel comparison_kernel(Comparison comparison) {
  return [comparison](const KernelInput& input) {
    return truth_column(
        input.rows, combined_validity(input.arguments, input.rows), [&](Selection rows, RowId* out) {
          return select_compared(comparison, input.arguments[0], input.arguments[1], rows, out);
        });
  };
}

Column null_safe_equal(const KernelInput& input) {
  const Column &left = input.arguments[0], &right = input.arguments[1];
  return truth_column(input.rows, {}, [&](Selection rows, RowId* out) {
    const std::size_t equal = select_compared(Comparison::kEqual, left, right, rows, out);
    const std::size_t left_null = select_nulls(left, true, rows, out + equal);
    return equal + select_nulls(right, true, {out + equal, left_null}, out + equal);
  });
}

template <bool kNull>
Column test_null(const KernelInput& input) {
  if (!input.arguments[0].may_have_nulls())
    return Column::constant(kBoolean, Value::boolean(!kNull), input.rows);
  return truth_column(input.rows, {}, [&](Selection rows, RowId* out) {
    return select_nulls(input.arguments[0], kNull, rows, out);
  });
}

constexpr bool logical_not(bool value) { return !value; }

constexpr Int128 past_any_decimal(bool negative) { return negative ? -kPastAnyDecimal : kPastAnyDecimal; }

Column exact_number(const KernelInput& input) {
  const KernelInput numbers{input.arguments.first(1), input.type, input.rows};
  const int scale = input.type.scale();
  if (!input.arguments[0].type().is_text()) {
    return map_rows(numbers, [=](Decimal value) {
      return rescale(value.unscaled, value.scale, scale).value_or(past_any_decimal(value.unscaled < 0));
    });
  }
  return map_rows(numbers, [=](std::string_view text) -> std::optional<Int128> {
    if (const auto value = parse_decimal(text, Type::kMaxPrecision, scale, Rounding::kToOdd)) return value;
    const auto beyond = parse_double(text);
    return beyond ? std::optional(past_any_decimal(*beyond < 0)) : std::nullopt;
  });
}

std::optional<Type> resolve_exact_number(Arguments& arguments) {
  if (arguments.size() != 2 || !(arguments[0].type().is_text() || is_exact_number(arguments[0].type())) ||
      !arguments[1].is_literal() || arguments[1].type() != kInt || arguments[1].value().is_null()) {
    return std::nullopt;
  }
  arguments[0] = make_cast(arguments[0], as_decimal(arguments[0].type()));
  return Type::decimal(Type::kMaxPrecision, arguments[1].value().as<int>());
}

Expr rewrite_if(Arguments& arguments) {
  const bool fits = arguments.size() == 3 && is_condition(arguments[0]) &&
                    find_common_type(arguments[1].type(), arguments[2].type());
  return fits ? make_call(calls::kCase, arguments) : Expr();
}

Expr rewrite_nullif(Arguments& arguments) {
  if (arguments.size() != 2 || !find_comparison_type(arguments[0].type(), arguments[1].type())) return {};
  if (!arguments[0].is_deterministic())
    throw Error(ErrorCode::kUnsupported, "nullif of a random value is not supported");
  return make_call(calls::kCase,
                   {make_call(calls::kEqual, arguments), Expr::literal(Value(), kVoid), arguments[0]});
}

template <bool kTruth, bool kNegated>
Expr rewrite_truth_test(Arguments& arguments) {
  if (arguments.size() != 1 || !is_condition(arguments[0])) return {};
  const Expr test = make_call(calls::kNullSafeEqual, {arguments[0], Expr::boolean(kTruth)});
  return kNegated ? make_call(calls::kNot, {test}) : test;
}

void register_comparisons(FunctionRegistry& registry) {
  for (std::size_t i = 0; i < kComparisonNames.size(); ++i) {
    const auto comparison = static_cast<Comparison>(i);
    registry.add({.name = std::string(kComparisonNames[i]),
                  .resolve = comparison <= Comparison::kNotEqual ? resolve_equality : resolve_ordering,
                  .kernel = comparison_kernel(comparison)},
                 "a " + std::string(kComparisonNames[i]) +
                     " b: compares two values of like types; NULL if either is.");
  }
  registry.add_alias("==", calls::kEqual);
  registry.add_alias("!=", calls::kNotEqual);
  registry.add({.name = "<=>", .resolve = resolve_equality, .kernel = null_safe_equal, .strict = false},
               "a <=> b: whether both are equal or both are NULL.");
  registry.add({.name = "in", .resolve = resolve_in, .strict = false},
               "a IN (b, ...): whether a equals any of the others.");
  registry.add_rewrite(calls::kIn, rewrite_mixed_list);
  registry.add({.name = std::string(kExactNumber), .resolve = resolve_exact_number, .kernel = exact_number});
}

}  // namespace

void register_logic(FunctionRegistry& registry) {
  register_comparisons(registry);
  registry.add({.name = "and", .resolve = resolve_connective, .strict = false},
               "a AND b: whether both conditions are true.");
  registry.add({.name = "or", .resolve = resolve_connective, .strict = false},
               "a OR b: whether either condition is true.");
  registry.add<logical_not>("not", "NOT a: the opposite of a condition.");
  registry.add_rewrite("not", rewrite_negated_value);
  registry.add_alias("!", calls::kNot);
  registry.add({.name = "isnull", .resolve = resolve_null_test, .kernel = test_null<true>, .strict = false},
               "isnull(a): whether a is NULL.");
  registry.add(
      {.name = "isnotnull", .resolve = resolve_null_test, .kernel = test_null<false>, .strict = false},
      "isnotnull(a): whether a is not NULL.");
  // Not deterministic, so that it meets only the rows that are really there.
  registry.add({.name = "fails_with",
                .parameters = {kString},
                .result = kBoolean,
                .kernel = fail_with_message,
                .strict = false,
                .deterministic = false});
  registry.add({.name = "case", .resolve = resolve_case, .strict = false},
               "CASE WHEN condition THEN a ... ELSE b END: the value of the first true condition. The values "
               "need a common type.");
  registry.add({.name = "coalesce", .resolve = resolve_coalesce, .strict = false},
               "coalesce(a, ...): the first value that is not NULL. The values need a common type.");
  registry.add_alias("nvl", calls::kCoalesce);
  registry.add_rewrite("if", rewrite_if, "if(condition, a, b): a if the condition is true, and otherwise b.");
  registry.add_rewrite("nullif", rewrite_nullif, "nullif(a, b): NULL if a = b, and otherwise a.");
  registry.add_rewrite("istrue", rewrite_truth_test<true, false>,
                       "istrue(a): whether a is TRUE; never NULL.");
  registry.add_rewrite("isfalse", rewrite_truth_test<false, false>,
                       "isfalse(a): whether a is FALSE; never NULL.");
  registry.add_rewrite("isnottrue", rewrite_truth_test<true, true>,
                       "isnottrue(a): whether a is FALSE or NULL.");
  registry.add_rewrite("isnotfalse", rewrite_truth_test<false, true>,
                       "isnotfalse(a): whether a is TRUE or NULL.");
}

}  // namespace jaldi
