#include "operators/expression/cast.h"
#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "planner/binder/expression_binder.h"

namespace jaldi::binding {
namespace {

constexpr int kNanoDigits = 9;
constexpr std::int64_t kNanosPerSecond = 1'000'000'000;

Expr interval_literal(const Expr& amount, const ast::Interval& interval) {
  // Java's long holds the whole seconds of any interval with this many digits.
  const Value billionths =
      cast_value(amount.value(), amount.type(), Type::decimal(13 + kNanoDigits, kNanoDigits));
  const bool takes_fraction = interval.unit == kNanosPerSecond;
  if (billionths.is_null() || (!takes_fraction && billionths.as_integer() % kNanosPerSecond != 0)) {
    throw Error(ErrorCode::kInvalid, "this is not a valid interval");
  }
  const Int128 length = billionths.as_integer() * interval.unit / kNanosPerSecond;
  if (interval.kind == TypeKind::kIntervalYearMonth && length != static_cast<std::int32_t>(length)) {
    throw Error(ErrorCode::kInvalid, "this interval is too long");
  }
  return Expr::literal(Value::integer(length), interval.kind);
}

}  // namespace

Expr ExpressionBinder::bind_node(const ast::Interval& interval, const ast::Expression& expression) {
  Expr amount = bind_tree(expression.operands.front());
  if (amount.is_literal()) return interval_literal(amount, interval);
  std::int64_t unit = interval.unit;
  if (unit == kNanosPerSecond && !amount.type().is_integer()) {
    const Expr nanos = Expr::literal(Value::integer(std::exchange(unit, 1)), TypeKind::kInt);
    amount =
        make_call(calls::kMultiply, {make_cast(amount, Type::decimal(2 * kNanoDigits, kNanoDigits)), nanos});
  }
  return environment_.functions.call(
      "interval_product",
      {make_cast(amount, TypeKind::kBigInt), Expr::literal(Value::integer(unit), interval.kind)});
}

}  // namespace jaldi::binding
