#include "operators/aggregate/aggregate_call.h"

#include <algorithm>

#include "operators/aggregate/aggregate_function.h"
#include "operators/expression/logic.h"

namespace jaldi {
namespace {

const AggregateFunctions& all_functions() {
  static const AggregateFunctions functions = [] {
    AggregateFunctions all;
    for (const auto family : {sum_functions, extreme_functions, variance_functions, covariance_functions,
                              collect_functions, percentile_functions, sketch_functions, ngram_functions}) {
      std::ranges::move(family(), std::back_inserter(all));
    }
    return all;
  }();
  return functions;
}

const AggregateFunction* find_function(std::string_view name) {
  const auto found = std::ranges::find(all_functions(), name, &AggregateFunction::name);
  return found == all_functions().end() ? nullptr : &*found;
}

void check_argument_count(const AggregateFunction& function, std::size_t count) {
  if (count >= function.min_arguments && count <= function.max_arguments) return;
  std::string expected = std::to_string(function.min_arguments);
  if (function.max_arguments != function.min_arguments) {
    expected += " to " + std::to_string(function.max_arguments);
  }
  expected += function.max_arguments == 1 ? " argument" : " arguments";
  throw Error(ErrorCode::kType,
              std::string(function.name) + " takes " + expected + ", not " + std::to_string(count));
}

}  // namespace

const AggregateFunction& aggregate_function(std::string_view name) {
  if (const AggregateFunction* function = find_function(name)) return *function;
  throw Error(ErrorCode::kUnknownName, "unknown aggregate function '" + std::string(name) + "'", {},
              suggest_closest(name, aggregate_function_names()));
}

const AggregateFunction& AggregateCall::definition() const {
  return added ? *added : aggregate_function(function);
}

bool is_aggregate_function(std::string_view name) { return find_function(name) != nullptr; }

std::vector<std::string> aggregate_function_names() {
  std::vector<std::string> names;
  for (const AggregateFunction& function : all_functions()) names.emplace_back(function.name);
  return names;
}

AggregateCall make_aggregate_call(std::string_view name, std::vector<Expr> arguments) {
  const AggregateFunction& function = aggregate_function(name);
  check_argument_count(function, arguments.size());
  Type type = function.bind(name, arguments);
  return {std::string(name), std::move(arguments), std::move(type)};
}

Value result_of_no_rows(const AggregateCall& call) { return call.definition().result_of_no_rows; }

Type state_type(const AggregateCall& call) {
  const std::vector<Type> argument_types = types_of(call.arguments);
  std::vector<Field> fields;
  for (const AccumulatorFactory& make : call.definition().accumulators) {
    fields.push_back({"part" + std::to_string(fields.size()), make(argument_types)->state_type()});
  }
  return fields.size() == 1 ? fields.front().type : Type::structure(std::move(fields));
}

Expr double_argument(std::string_view function, Expr argument) {
  const Type& type = argument.type();
  if (!type.is_numeric() && !type.is_text() && type.kind() != TypeKind::kTimestamp &&
      type.kind() != TypeKind::kVoid) {
    throw Error(ErrorCode::kType,
                std::string(function) + " takes a number or a string, not " + type.to_string());
  }
  return make_cast(std::move(argument), TypeKind::kDouble);
}

Expr count_argument(std::string_view function, Expr argument) {
  if (!argument.type().is_integer()) {
    throw Error(ErrorCode::kType,
                std::string(function) + " takes an integer there, not " + argument.type().to_string());
  }
  return make_cast(std::move(argument), TypeKind::kInt);
}

Type bind_doubles(std::string_view name, std::vector<Expr>& arguments) {
  for (Expr& argument : arguments) argument = double_argument(name, argument);
  return TypeKind::kDouble;
}

Type bind_count(std::string_view /*name*/, std::vector<Expr>& /*arguments*/) { return TypeKind::kBigInt; }

std::vector<Type> types_of(std::span<const Expr> expressions) {
  std::vector<Type> types;
  for (const Expr& expression : expressions) types.push_back(expression.type());
  return types;
}

}  // namespace jaldi
