#include "operators/window/window_call.h"

#include <algorithm>

#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

void check_arity(const AggregateCall& call, std::size_t least, std::size_t most) {
  if (call.arguments.size() >= least && call.arguments.size() <= most) return;
  throw Error(ErrorCode::kType, call.function + " takes " +
                                    (least == most ? "" : std::to_string(least) + " to ") +
                                    count_of(most, "argument"));
}

void check_count(const AggregateCall& call, const Expr& count, int least) {
  if (count.is_literal() && count.type().is_integer() && !count.value().is_null() &&
      count.value().as_integer() >= least) {
    return;
  }
  throw Error(ErrorCode::kType,
              call.function + " needs a constant whole number of at least " + std::to_string(least));
}

void bind_offset_call(AggregateCall& call) {
  check_arity(call, 1, 3);
  call.type = call.arguments[0].type();
  if (call.arguments.size() < 2) call.arguments.push_back(Expr::literal(Value::integer(1), TypeKind::kInt));
  check_count(call, call.arguments[1], 0);
  if (call.arguments.size() == 3) call.arguments[2] = make_cast(call.arguments[2], call.type);
}

/// Hive's older spelling of IGNORE NULLS is a second argument.
void bind_edge_call(WindowCall& window) {
  AggregateCall& call = window.call;
  check_arity(call, 1, 2);
  call.type = call.arguments[0].type();
  if (call.arguments.size() == 1) return;
  const Expr& skips = call.arguments[1];
  if (!skips.is_literal() || skips.type().kind() != TypeKind::kBoolean) {
    throw Error(ErrorCode::kType, "the second argument of " + call.function + " must be TRUE or FALSE");
  }
  window.ignore_nulls |= skips == Expr::boolean(true);
  call.arguments.pop_back();
}

void check_frame(WindowFrame& frame, std::span<const Type> order_types) {
  if (frame.start && frame.end && *frame.start > *frame.end)
    throw Error(ErrorCode::kInvalid, "the window's frame starts after its end");
  if (!frame.measures_keys()) return;
  if (order_types.size() > 1)
    throw Error(ErrorCode::kInvalid, "a RANGE with an offset needs one ORDER BY key");
  const bool has_distances =
      !order_types.empty() &&
      (order_types[0].is_numeric() || order_types[0].kind() == TypeKind::kDate ||
       order_types[0].kind() == TypeKind::kTimestamp || order_types[0].kind() == TypeKind::kTimestampLocalTz);
  if (has_distances) return;
  // To Hive, different keys of any other type are further apart than any offset.
  if (frame.start) frame.start = 0;
  if (frame.end) frame.end = 0;
}

}  // namespace

bool is_window_function(std::string_view name) {
  constexpr std::string_view kNames[] = {"row_number", "rank", "dense_rank", "percent_rank", "cume_dist",
                                         "ntile",      "lag",  "lead",       "first_value",  "last_value"};
  return std::ranges::find(kNames, name) != std::end(kNames);
}

WindowCall bind_window_call(WindowCall written, std::span<const Type> order_types,
                            const FunctionRegistry& functions) {
  AggregateCall& call = written.call;
  const std::string name = call.function;
  check_frame(written.frame, order_types);
  if (name == "lag" || name == "lead") {
    bind_offset_call(call);
  } else if (name == "first_value" || name == "last_value") {
    bind_edge_call(written);
  } else if (written.ignore_nulls) {
    throw Error(ErrorCode::kInvalid, "IGNORE NULLS is for first_value, last_value, lag and lead");
  } else if (name == "ntile") {
    check_arity(call, 1, 1);
    check_count(call, call.arguments[0], 1);
    call.type = TypeKind::kInt;
  } else if (is_window_function(name)) {
    check_arity(call, 0, 0);
    call.type = name == "percent_rank" || name == "cume_dist" ? TypeKind::kDouble : TypeKind::kInt;
  } else {
    call = functions.aggregate_call(name, std::move(call.arguments));
    return written;
  }
  if (written.distinct)
    throw Error(ErrorCode::kInvalid, "DISTINCT needs an aggregate, and '" + name + "' is none");
  return written;
}

}  // namespace jaldi
