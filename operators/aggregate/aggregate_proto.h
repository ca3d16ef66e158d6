#pragma once

#include <string>

#include "operators/aggregate/aggregate_call.h"
#include "operators/expression/expr_proto.h"

namespace jaldi {

proto::Expression to_proto(const AggregateCall& call, const std::string& name);

/// Checks the call against `input` and the registry, and throws kInvalid, kUnknownName or kType if it does
/// not fit them or is still SQL text.
AggregateCall aggregate_from_proto(const proto::Expression& message, const Schema& input,
                                   const FunctionRegistry& functions);

/// The call that `message` names over other `arguments`, which stand for its own. Throws likewise.
AggregateCall aggregate_from_proto(const proto::Expression& message, std::vector<Expr> arguments,
                                   const FunctionRegistry& functions);

}  // namespace jaldi
