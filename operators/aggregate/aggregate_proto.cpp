#include "operators/aggregate/aggregate_proto.h"

#include "operators/functions/function_registry.h"
namespace jaldi {

proto::Expression to_proto(const AggregateCall& call, const std::string& name) {
  proto::Expression message;
  message.mutable_call()->set_function(call.function);
  for (const Expr& argument : call.arguments) *message.mutable_call()->add_arguments() = to_proto(argument);
  message.set_type(call.type.to_string());
  message.set_name(name);
  return message;
}

AggregateCall aggregate_from_proto(const proto::Expression& message, const Schema& input,
                                   const FunctionRegistry& functions) {
  std::vector<Expr> arguments;
  for (const proto::Expression& argument : message.call().arguments()) {
    arguments.push_back(from_proto(argument, input, functions));
  }
  return aggregate_from_proto(message, std::move(arguments), functions);
}

AggregateCall aggregate_from_proto(const proto::Expression& message, std::vector<Expr> arguments,
                                   const FunctionRegistry& functions) {
  if (!message.has_call()) {
    throw Error(ErrorCode::kInvalid,
                "the measure '" + message.name() + "' is not a bound call of an aggregate function");
  }
  AggregateCall call = functions.aggregate_call(message.call().function(), std::move(arguments));
  if (!message.type().empty() && parse_type(message.type()) != call.type) {
    throw Error(ErrorCode::kType, "the measure '" + message.name() + "' is declared as " + message.type() +
                                      ", but " + call.function + " gives " + call.type.to_string());
  }
  return call;
}

}  // namespace jaldi
