#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "operators/expression/expr.h"

namespace jaldi {

struct AggregateFunction;

/// A call of an aggregate function. count(*) has no arguments.
/// Besides Hive's functions there is any_value(x): some value of the group that is not NULL.
struct AggregateCall {
  std::string function;
  std::vector<Expr> arguments;
  Type type;

  /// Null for a built-in function.
  std::shared_ptr<const AggregateFunction> added;

  [[nodiscard]] const AggregateFunction& definition() const;
  bool operator==(const AggregateCall& other) const {
    return function == other.function && arguments == other.arguments && type == other.type;
  }
};

bool is_aggregate_function(std::string_view name);
std::vector<std::string> aggregate_function_names();

/// The call, with Hive's implicit casts and result type. Throws kUnknownName or kType, without a span.
AggregateCall make_aggregate_call(std::string_view name, std::vector<Expr> arguments);

/// The result over no rows: 0 for count, NULL for most.
Value result_of_no_rows(const AggregateCall& call);

/// The type of the one column in which a PARTIAL aggregate yields this call's state.
Type state_type(const AggregateCall& call);

}  // namespace jaldi
