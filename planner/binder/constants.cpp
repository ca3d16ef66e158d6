#include "operators/expression/cast.h"
#include "planner/binder/expression_binder.h"

namespace jaldi::binding {
namespace {

constexpr int kNanoDigits = 9;
constexpr std::int64_t kNanosPerSecond = 1'000'000'000;

}  // namespace

Expr interval_literal(const Expr& amount, const ast::Interval& interval) {
  if (!amount.is_literal()) {
    throw Error(ErrorCode::kUnsupported, "an interval whose length is not constant is not supported");
  }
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

}  // namespace jaldi::binding
