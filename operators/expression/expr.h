#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/types/value.h"

namespace jaldi {

class ScalarFunction;

/// Names of the calls that plans are built from and that the optimizer reads. As in Hive, "case" takes
/// (condition, value) pairs and then the ELSE value; "in" takes the value and then the list.
/// "and" and "or" take two or more arguments. "cast" converts to the call's own type.
namespace calls {
inline constexpr std::string_view kAnd = "and", kOr = "or", kNot = "not";
inline constexpr std::string_view kEqual = "=", kNullSafeEqual = "<=>", kNotEqual = "<>";
inline constexpr std::string_view kLess = "<", kLessEqual = "<=", kGreater = ">", kGreaterEqual = ">=";
inline constexpr std::string_view kIsNull = "isnull", kIsNotNull = "isnotnull";
inline constexpr std::string_view kIn = "in", kLike = "like";
inline constexpr std::string_view kCase = "case", kCoalesce = "coalesce", kCast = "cast";
inline constexpr std::string_view kAdd = "+", kSubtract = "-", kMultiply = "*", kDivide = "/", kModulo = "%";
inline constexpr std::string_view kNegate = "negative";
/// x[i], and x.name with the name as a string literal.
inline constexpr std::string_view kSubscript = "index", kField = "struct_field";
}  // namespace calls

/// A typed scalar expression. Immutable and shared, so it is cheap to copy.
/// A column is a number: an id in a logical plan, a position in an operator.
class Expr {
 public:
  enum class Kind : std::uint8_t { kColumn, kLiteral, kCall };

  /// Calls nest no deeper, so that code may recurse over them.
  static constexpr std::uint32_t kMaxDepth = 2'000;

  Expr() = default;
  static Expr column(std::uint32_t id, Type type);
  static Expr literal(Value value, Type type);
  static Expr string(std::string text) { return literal(Value::string(std::move(text)), TypeKind::kString); }
  static Expr integer(std::int32_t value) { return literal(Value::integer(value), TypeKind::kInt); }
  static Expr boolean(bool value) { return literal(Value::boolean(value), TypeKind::kBoolean); }
  /// Checks only the depth. To build calls, use FunctionRegistry::call or the helpers in logic.h.
  static Expr call(std::shared_ptr<const ScalarFunction> function, std::vector<Expr> arguments, Type type);

  explicit operator bool() const { return node_ != nullptr; }
  [[nodiscard]] Kind kind() const;
  [[nodiscard]] const Type& type() const;
  [[nodiscard]] bool is_column() const { return kind() == Kind::kColumn; }
  [[nodiscard]] bool is_literal() const { return kind() == Kind::kLiteral; }
  [[nodiscard]] bool is_call(std::string_view name) const;

  [[nodiscard]] std::uint32_t column_id() const;
  [[nodiscard]] const Value& value() const;
  [[nodiscard]] const ScalarFunction& function() const;
  [[nodiscard]] const std::string& function_name() const;
  /// Empty unless this is a call.
  [[nodiscard]] const std::vector<Expr>& arguments() const;
  /// The same call over other arguments of the same types.
  [[nodiscard]] Expr with_arguments(std::vector<Expr> arguments) const;

  /// False if it holds a call such as rand() at any depth.
  [[nodiscard]] bool is_deterministic() const;
  /// Whether it is deterministic and names no column.
  [[nodiscard]] bool is_constant() const;
  /// 1 for a column or a literal.
  [[nodiscard]] std::uint32_t depth() const;
  /// Whether this call itself is NULL whenever an argument is.
  [[nodiscard]] bool is_strict() const;

  /// Structural, and constant time for the hash.
  bool operator==(const Expr& other) const;
  [[nodiscard]] std::size_t hash() const;

 private:
  struct Node;
  explicit Expr(Node node);

  std::shared_ptr<const Node> node_;
};

/// Calls `visit` for each column reference, in order, repeats included.
void for_each_column(const Expr& expr, const std::function<void(const Expr&)>& visit);

/// Puts `replacement(column)`, which has the column's type, in place of each column reference.
Expr replace_columns(const Expr& expr, const std::function<Expr(const Expr&)>& replacement);

}  // namespace jaldi

template <>
struct std::hash<jaldi::Expr> {
  std::size_t operator()(const jaldi::Expr& expr) const { return expr.hash(); }
};
