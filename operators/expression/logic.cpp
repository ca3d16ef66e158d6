#include "operators/expression/logic.h"

#include "operators/expression/cast.h"
#include "operators/expression/evaluator.h"
#include "operators/expression/scalar_function.h"
#include "operators/functions/function_registry.h"

namespace jaldi {
namespace {

/// TRUE for AND and FALSE for OR.
bool is_neutral(const Expr& expr, std::string_view connective) {
  return expr.is_literal() && expr.type().kind() == TypeKind::kBoolean &&
         expr.value() == Value::boolean(connective == calls::kAnd);
}

void collect_operands(const Expr& expr, std::string_view connective, std::vector<Expr>& operands) {
  if (expr.is_call(connective)) {
    for (const Expr& argument : expr.arguments()) collect_operands(argument, connective, operands);
  } else if (!is_neutral(expr, connective)) {
    operands.push_back(expr);
  }
}

std::vector<Expr> split(const Expr& expr, std::string_view connective) {
  std::vector<Expr> operands;
  collect_operands(expr, connective, operands);
  return operands;
}

Expr connect(const std::vector<Expr>& parts, std::string_view connective) {
  std::vector<Expr> operands;
  for (const Expr& part : parts) collect_operands(part, connective, operands);
  if (operands.empty()) return Expr::boolean(connective == calls::kAnd);
  if (operands.size() == 1 && operands[0].type().kind() == TypeKind::kBoolean) return operands[0];
  if (operands.size() == 1) operands.push_back(Expr::boolean(connective == calls::kAnd));
  return make_call(connective, std::move(operands));
}

std::optional<Expr> try_evaluate(const Expr& constant) {
  try {
    return Expr::literal(Evaluator({&constant, 1}).evaluate({.rows = 1})[0].value_at(0), constant.type());
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Expr make_call(std::string_view name, std::vector<Expr> arguments) {
  return FunctionRegistry::builtin().call(name, std::move(arguments));
}

Expr make_cast(Expr expr, const Type& type) {
  static const auto cast = std::make_shared<const ScalarFunction>(ScalarFunction{
      .name = std::string(calls::kCast),
      .kernel = [](const KernelInput& input) { return cast_column(input.arguments[0], input.type); }});
  if (expr.type() == type) return expr;
  check_castable(expr.type(), type);
  if (expr.is_literal()) return Expr::literal(cast_value(expr.value(), expr.type(), type), type);
  return Expr::call(cast, {std::move(expr)}, type);
}

Expr make_and(std::vector<Expr> terms) { return connect(terms, calls::kAnd); }
Expr make_or(std::vector<Expr> alternatives) { return connect(alternatives, calls::kOr); }
std::vector<Expr> split_and(const Expr& condition) { return split(condition, calls::kAnd); }
std::vector<Expr> split_or(const Expr& condition) { return split(condition, calls::kOr); }

Expr fold_constants(const Expr& expr) {
  if (expr.kind() != Expr::Kind::kCall) return expr;
  std::vector<Expr> arguments;
  arguments.reserve(expr.arguments().size());
  for (const Expr& argument : expr.arguments()) arguments.push_back(fold_constants(argument));
  const Expr folded = expr.with_arguments(std::move(arguments));
  const bool foldable = folded.is_constant() && std::ranges::all_of(folded.arguments(), &Expr::is_literal);
  return foldable ? try_evaluate(folded).value_or(folded) : folded;
}

}  // namespace jaldi
