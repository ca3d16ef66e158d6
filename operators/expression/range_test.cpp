#include "operators/expression/range_test.h"

#include <cmath>

#include "operators/expression/cast.h"
#include "operators/expression/comparison.h"
#include "operators/expression/like_pattern.h"

namespace jaldi {
namespace {

/// Whether CAST never turns two values round, and is NULL only beyond some limit.
bool keeps_order(const Type& from, const Type& to) {
  if (from.is_text()) return to.kind() == TypeKind::kString;
  if (from.is_numeric() && to.is_numeric()) return to.kind() >= from.kind();
  return (from.kind() == TypeKind::kDate && to.kind() == TypeKind::kTimestamp) ||
         (from.kind() == TypeKind::kTimestamp && to.kind() == TypeKind::kDate);
}

/// Whether `low` can be below `high`, or equal to it if `or_equal`, when NULL is unknown.
bool may_precede(const Value& low, const Value& high, bool or_equal) {
  return low.is_null() || high.is_null() || (or_equal ? low <= high : low < high);
}

bool may_hold(Comparison comparison, const ColumnRange& left, const ColumnRange& right) {
  using enum Comparison;
  if (!left.may_have_values || !right.may_have_values) return false;
  switch (comparison) {
    case kEqual: return may_precede(left.min, right.max, true) && may_precede(right.min, left.max, true);
    case kNotEqual: return may_precede(left.min, right.max, false) || may_precede(right.min, left.max, false);
    case kLess:
    case kLessEqual: return may_precede(left.min, right.max, comparison == kLessEqual);
    default: return may_hold(mirrored(comparison), right, left);
  }
}

class RangeTest {
 public:
  explicit RangeTest(const std::function<ColumnRange(std::uint32_t)>& range_of) : range_of_(range_of) {}

  [[nodiscard]] bool may_be(bool truth, const Expr& condition) const {
    const std::vector<Expr>& arguments = condition.arguments();
    if (condition.is_call(calls::kNot)) return may_be(!truth, arguments[0]);
    if (condition.is_call(calls::kAnd) || condition.is_call(calls::kOr)) {
      const auto may = [&](const Expr& operand) { return may_be(truth, operand); };
      return condition.is_call(calls::kAnd) == truth ? std::ranges::all_of(arguments, may)
                                                     : std::ranges::any_of(arguments, may);
    }
    if (condition.is_call(calls::kIsNull) || condition.is_call(calls::kIsNotNull)) {
      const ColumnRange operand = range(arguments[0]);
      return condition.is_call(calls::kIsNull) == truth ? operand.may_have_nulls : operand.may_have_values;
    }
    if (const auto comparison = comparison_of(condition))
      return may_compare(truth ? *comparison : negated(*comparison), arguments[0], arguments[1]);
    if (condition.is_call(calls::kIn) && !arguments[0].type().is_nested()) return may_be_in(truth, arguments);
    if (condition.is_call(calls::kLike) && truth && !may_be_like(arguments[0], arguments[1])) return false;
    const Value wanted = Value::boolean(truth);
    return may_hold(Comparison::kEqual, range(condition), {wanted, wanted});
  }

 private:
  [[nodiscard]] ColumnRange column_range(const Expr& column) const {
    ColumnRange known = range_of_(column.column_id());
    if (!column.type().is_floating()) return known;
    if (!known.min.is_null() && std::isnan(known.min.as_floating())) known.min = Value();
    // Any such column may hold NaN, which is the largest value.
    known.max = Value();
    return known;
  }

  [[nodiscard]] ColumnRange range(const Expr& expr) const {
    if (expr.is_column()) return column_range(expr);
    if (expr.is_literal())
      return {expr.value(), expr.value(), expr.value().is_null(), !expr.value().is_null()};
    if (expr.is_call(calls::kCast) && keeps_order(expr.arguments()[0].type(), expr.type())) {
      const Type& from = expr.arguments()[0].type();
      const ColumnRange inner = range(expr.arguments()[0]);
      return {cast_value(inner.min, from, expr.type()), cast_value(inner.max, from, expr.type()),
              inner.may_have_nulls || expr.type().kind() == TypeKind::kDecimal, inner.may_have_values};
    }
    const auto has_values = [&](const Expr& argument) { return range(argument).may_have_values; };
    return {.may_have_values = !expr.is_strict() || std::ranges::all_of(expr.arguments(), has_values)};
  }

  /// The range of those values of `expr` that can equal `other`: against a number, NaN does not matter.
  [[nodiscard]] ColumnRange range_for_equality(const Expr& expr, const Expr& other) const {
    ColumnRange known = range(expr);
    if (!expr.is_column() || !expr.type().is_floating() || !other.is_literal() || other.value().is_null() ||
        std::isnan(other.value().as_floating())) {
      return known;
    }
    known.max = range_of_(expr.column_id()).max;
    return known;
  }

  [[nodiscard]] bool may_compare(Comparison comparison, const Expr& left, const Expr& right) const {
    if (comparison != Comparison::kEqual) return may_hold(comparison, range(left), range(right));
    return may_hold(comparison, range_for_equality(left, right), range_for_equality(right, left));
  }

  [[nodiscard]] bool may_be_in(bool truth, std::span<const Expr> arguments) const {
    const auto may = [&](const Expr& member) {
      return may_compare(truth ? Comparison::kEqual : Comparison::kNotEqual, arguments[0], member);
    };
    return truth ? std::ranges::any_of(arguments.subspan(1), may)
                 : std::ranges::all_of(arguments.subspan(1), may);
  }

  [[nodiscard]] bool may_be_like(const Expr& text, const Expr& pattern) const {
    if (!pattern.is_literal() || pattern.value().is_null()) return true;
    const std::string prefix = LikePattern(pattern.value().as_string()).prefix();
    const ColumnRange known = range(text);
    return (known.max.is_null() || known.max.as_string() >= prefix) &&
           (known.min.is_null() || known.min.as_string().compare(0, prefix.size(), prefix) <= 0);
  }

  const std::function<ColumnRange(std::uint32_t)>& range_of_;
};

}  // namespace

bool may_be_true(const Expr& condition, const std::function<ColumnRange(std::uint32_t)>& range_of) {
  return RangeTest(range_of).may_be(true, condition);
}

}  // namespace jaldi
