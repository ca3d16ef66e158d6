#include "operators/expression/coercion.h"

#include "operators/expression/cast.h"
#include "operators/expression/decimal.h"
#include "operators/expression/logic.h"
#include "operators/expression/text_parsing.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using enum TypeKind;
using TypeRule = std::optional<Type> (*)(const Type&, const Type&);

/// Applies `rule` member by member. Structs match by position and keep the left one's names.
std::optional<Type> merge_nested(const Type& left, const Type& right, TypeRule rule) {
  if (left.kind() != right.kind()) return std::nullopt;
  if (left.kind() != kStruct) {
    const auto element = rule(left.element(), right.element());
    if (!element) return std::nullopt;
    return left.kind() == kArray ? Type::array(*element)
                                 : Type::map(element->fields()[0].type, element->fields()[1].type);
  }
  if (left.fields().size() != right.fields().size()) return std::nullopt;
  std::vector<Field> fields = left.fields();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto type = rule(fields[i].type, right.fields()[i].type);
    if (!type) return std::nullopt;
    fields[i].type = *type;
  }
  return Type::structure(std::move(fields));
}

/// What merging and comparing agree on: types of one family.
std::optional<Type> merge_alike(const Type& left, const Type& right, TypeRule rule) {
  if (left == right || right.kind() == kVoid) return left;
  if (left.kind() == kVoid) return right;
  if (left.is_nested() || right.is_nested()) return merge_nested(left, right, rule);
  if (left.is_numeric() && right.is_numeric()) return wider_number(left, right);
  if (is_date_or_time(left) && is_date_or_time(right)) return left.kind() >= right.kind() ? left : right;
  if (!left.is_text() || !right.is_text()) return std::nullopt;
  if (left.kind() != right.kind()) return kString;
  return left.length() > right.length() ? left : right;
}

/// The DECIMAL literal that a string spells, if one does without rounding.
std::optional<Expr> exact_decimal(std::string_view text) {
  const auto approximate = parse_double(text);
  for (int scale = 0; approximate && scale <= Type::kMaxInt64Precision; ++scale) {
    const auto value = parse_decimal(text, Type::kMaxPrecision, scale);
    if (!value) break;
    const int room = std::min(Type::kMaxPrecision, Type::kMaxPrecision - count_digits(*value) + scale);
    if (decimal_to_double({*value, scale}) != *approximate ||
        parse_decimal(text, Type::kMaxPrecision, room, Rounding::kToOdd) != rescale(*value, scale, room)) {
      continue;
    }
    return Expr::literal(Value::integer(*value), Type::decimal(std::max(count_digits(*value), scale), scale));
  }
  return std::nullopt;
}

/// A string constant is read as the kind of number or CHAR that it is compared with.
Expr read_as_other_side(const Expr& literal, const Type& other) {
  if (!literal.type().is_text() || literal.value().is_null()) return literal;
  if (other.is_floating()) return make_cast(literal, other);
  if (is_exact_number(other)) return exact_decimal(literal.value().as_string()).value_or(literal);
  if (other.kind() != kChar || literal.type().kind() != kString) return literal;
  std::string text = literal.value().as_string();
  text.erase(text.find_last_not_of(' ') + 1);
  return Expr::literal(Value::string(std::move(text)), kString);
}

/// Hive compares decimals exactly, even where their common type would cut the fraction.
std::optional<Type> find_exact_comparison_type(const Type& left, const Type& right) {
  const auto type = find_comparison_type(left, right);
  if (!type || type->kind() != kDecimal) return type;
  return Type::decimal(type->precision(), std::max(left.scale(), right.scale()));
}

Expr exact_number(const Expr& operand, int scale) {
  return fold_if_constant(make_call(kExactNumber, {operand, Expr::literal(Value::integer(scale), kInt)}));
}

Expr cast_for_comparison(const Expr& operand, const Type& type) {
  const Type from = as_decimal(operand.type());
  const bool may_overflow = type.kind() == kDecimal && from.kind() == kDecimal &&
                            from.precision() - from.scale() > type.precision() - type.scale();
  return may_overflow ? exact_number(operand, type.scale()) : make_cast(operand, type);
}

/// Whether a cast from `narrow` keeps distinct values distinct and in order.
bool widens_faithfully(const Type& narrow, const Type& wide) {
  constexpr int kDoubleDigits = 15, kFloatDigits = 6;
  if (narrow.is_text()) return wide.is_text();
  if (is_exact_number(narrow) && wide.is_floating()) {
    return as_decimal(narrow).precision() <= (wide.kind() == kDouble ? kDoubleDigits : kFloatDigits);
  }

  return narrow.is_numeric() || (narrow.kind() == kDate && wide.kind() == kTimestamp);
}

/// The literal as a value of `other` if that compares alike, and otherwise in its own type.
Expr adapt_literal(const Expr& written, const Type& other) {
  const Expr literal = read_as_other_side(written, other);
  const auto shared = find_exact_comparison_type(other, literal.type());
  if (!shared || literal.type() == other) return literal;
  if (*shared == other) return cast_for_comparison(literal, other);
  if (!widens_faithfully(other, *shared) || (other.kind() == kBigInt && literal.type().is_text()))
    return literal;
  const Value wide = cast_for_comparison(literal, *shared).value();
  Value narrow = cast_value(wide, *shared, other);
  return cast_value(narrow, other, *shared) == wide ? Expr::literal(std::move(narrow), other) : literal;
}

std::optional<Type> fold_types(std::span<const Expr> expressions, TypeRule rule) {
  std::optional<Type> type = kVoid;
  for (const Expr& expr : expressions) type = type ? rule(*type, expr.type()) : std::nullopt;
  return type;
}

/// As doubles, neighbouring BIGINTs would equal one string.
void read_strings_exactly_for_bigint(std::span<Expr> operands) {
  if (std::ranges::none_of(operands, [](const Expr& operand) { return operand.type().kind() == kBigInt; }))
    return;
  for (Expr& operand : operands) {
    if (operand.type().is_text()) operand = exact_number(operand, Type::kMaxInt64Precision);
  }
}

}  // namespace

Type as_decimal(const Type& type) {
  constexpr std::array kDigits{3, 5, 10, 19};
  if (!type.is_integer()) return type;
  return Type::decimal(kDigits[static_cast<int>(type.kind()) - static_cast<int>(kTinyInt)], 0);
}

Type wider_number(const Type& left, const Type& right) {
  const TypeKind kind = std::max(left.kind(), right.kind());
  if (kind != kDecimal) return kind;
  const Type first = as_decimal(left), second = as_decimal(right);
  const int whole = std::max(first.precision() - first.scale(), second.precision() - second.scale());
  const int scale = std::min(std::max(first.scale(), second.scale()), Type::kMaxPrecision - whole);
  return Type::decimal(whole + scale, scale);
}

std::optional<Type> find_common_type(const Type& left, const Type& right) {
  if (auto type = merge_alike(left, right, find_common_type)) return type;
  const Type& other = left.is_text() ? right : left;
  if (left.is_text() == right.is_text() || other.is_nested() || other.kind() == kBinary) return std::nullopt;
  return kString;
}

Type common_type(const Type& left, const Type& right) {
  if (auto type = find_common_type(left, right)) return *type;
  throw Error(ErrorCode::kType, left.to_string() + " and " + right.to_string() + " have no common type");
}

std::optional<Type> find_comparison_type(const Type& left, const Type& right) {
  if (auto type = merge_alike(left, right, find_comparison_type)) return type;
  if (left.kind() > right.kind()) return find_comparison_type(right, left);
  if (left.kind() == kBoolean && right.is_numeric()) return right;
  if (left.kind() <= kDouble && (right.is_text() || right.kind() == kTimestamp)) return kDouble;
  if (left.is_numeric() && right.kind() == kDate) return kString;
  if (left.is_text() && (is_date_or_time(right) || is_interval(right) || right.kind() == kBinary))
    return right;
  return std::nullopt;
}

Expr fold_if_constant(const Expr& expr) { return expr.is_constant() ? fold_constants(expr) : expr; }

void cast_all(std::span<Expr> expressions, const Type& type) {
  for (Expr& expr : expressions) expr = make_cast(std::move(expr), type);
}

std::optional<Type> unify(std::span<Expr> expressions) {
  auto type = fold_types(expressions, find_common_type);
  if (type) cast_all(expressions, *type);
  return type;
}

bool unify_for_comparison(std::span<Expr> operands) {
  if (std::ranges::all_of(operands,
                          [&](const Expr& operand) { return operand.type() == operands[0].type(); })) {
    return true;
  }
  if (!fold_types(operands, find_comparison_type)) return false;
  for (Expr& operand : operands) operand = fold_if_constant(operand);
  const Expr subject = operands.size() == 2 && operands[0].is_literal() ? operands[1] : operands[0];
  if (!subject.is_literal()) {
    for (Expr& operand : operands) {
      if (operand.is_literal()) operand = adapt_literal(operand, subject.type());
    }
  }
  read_strings_exactly_for_bigint(operands);
  const Type type = fold_types(operands, find_exact_comparison_type).value();
  for (Expr& operand : operands) operand = cast_for_comparison(operand, type);
  return true;
}

std::size_t field_position(const Type& structure, std::string_view name) {
  std::vector<std::string> names;
  for (const Field& field : structure.fields()) {
    if (equals_ignoring_case(field.name, name)) return names.size();
    names.push_back(field.name);
  }
  throw Error(ErrorCode::kUnknownName, "no field '" + std::string(name) + "' in " + structure.to_string(), {},
              suggest_closest(name, names));
}

std::optional<int> conversion_cost(const Type& from, TypeKind to) {
  constexpr int kParsing = 10, kPrinting = 20;
  if (from.kind() == to) return 0;
  if (to == kDecimal || from.is_nested()) return std::nullopt;
  if (from.kind() == kVoid || (from.is_text() && to == kString)) return 1;
  if (from.is_numeric() && to > from.kind() && to <= kDouble)
    return static_cast<int>(to) - static_cast<int>(from.kind());
  if (is_date_or_time(from) && is_date_or_time(to)) return 1;
  if (from.is_text() && (to == kDouble || is_date_or_time(to))) return kParsing;
  if (to == kString) return kPrinting;
  return std::nullopt;
}

}  // namespace jaldi
