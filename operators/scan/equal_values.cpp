#include "operators/scan/equal_values.h"

#include <cmath>

#include "operators/expression/cast.h"
#include "operators/formats/conform.h"

namespace jaldi {
namespace {

using ValueList = std::optional<std::vector<Value>>;

/// The column's own type if `operand` is that column, or a cast of it that changes no value.
const Type* type_if_column(const Expr& operand, std::uint32_t column) {
  if (operand.is_column())
    return operand.column_id() == column && !operand.type().is_nested() ? &operand.type() : nullptr;
  if (!operand.is_call(calls::kCast)) return nullptr;
  const Type& from = operand.arguments()[0].type();
  const bool keeps = (from.is_numeric() && keeps_values(from, operand.type())) ||
                     (from.is_text() && operand.type().kind() == TypeKind::kString);
  return keeps ? type_if_column(operand.arguments()[0], column) : nullptr;
}

ValueList compared_values(const Expr& operand, std::span<const Expr> others, std::uint32_t column) {
  const Type* type = type_if_column(operand, column);
  if (type == nullptr) return std::nullopt;
  std::vector<Value> values;
  for (const Expr& other : others) {
    if (!other.is_literal()) return std::nullopt;
    const Value& value = other.value();
    if (!value.is_null() && !(other.type() == operand.type() || (other.type().is_text() && type->is_text())))
      return std::nullopt;
    if (!value.is_null() && type->is_floating() && !(std::abs(value.as_floating()) > 0)) return std::nullopt;
    if (type->is_text() || cast_value(value, operand.type(), *type) == value) values.push_back(value);
  }
  return values;
}

ValueList values_of_any(std::span<const Expr> alternatives, std::uint32_t column) {
  std::vector<Value> values;
  for (const Expr& alternative : alternatives) {
    const ValueList some = equal_values(alternative, column);
    if (!some) return std::nullopt;
    values.insert(values.end(), some->begin(), some->end());
  }
  return values;
}

ValueList values_of_all(std::span<const Expr> terms, std::uint32_t column) {
  ValueList fewest;
  for (const Expr& term : terms) {
    ValueList values = equal_values(term, column);
    if (values && (!fewest || values->size() < fewest->size())) fewest = std::move(values);
  }
  return fewest;
}

}  // namespace

std::optional<std::vector<Value>> equal_values(const Expr& condition, std::uint32_t column) {
  const std::span<const Expr> arguments = condition.arguments();
  if (condition.is_call(calls::kAnd)) return values_of_all(arguments, column);
  if (condition.is_call(calls::kOr)) return values_of_any(arguments, column);
  if (condition.is_call(calls::kIsNull) && type_if_column(arguments[0], column)) return std::vector<Value>(1);
  if (condition.is_call(calls::kIn)) return compared_values(arguments[0], arguments.subspan(1), column);
  if (!condition.is_call(calls::kEqual) && !condition.is_call(calls::kNullSafeEqual)) return std::nullopt;
  const std::size_t literal = arguments[0].is_literal() ? 0 : 1;
  return compared_values(arguments[1 - literal], arguments.subspan(literal, 1), column);
}

}  // namespace jaldi
