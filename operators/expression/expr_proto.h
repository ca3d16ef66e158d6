#pragma once

#include <string>

#include "operators/expression/expr.h"
#include "operators/operators.pb.h"

namespace jaldi {

class FunctionRegistry;

template <typename Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;

proto::Expression to_proto(const Expr& expr, const std::string& name = {});

/// Checks the tree against `input` and the registry, and throws kInvalid or kType if it does not fit them
/// or is still SQL text.
Expr from_proto(const proto::Expression& message, const Schema& input, const FunctionRegistry& functions);

void to_proto(const Schema& schema, Repeated<proto::Field>& out);
Schema from_proto(const Repeated<proto::Field>& fields);

}  // namespace jaldi
