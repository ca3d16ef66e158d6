#include <algorithm>

#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "planner/binder/expression_binder.h"

namespace jaldi {
namespace binding {
namespace {

/// A macro that names its parameter twice doubles its argument, so a few calls can stand for any size.
constexpr std::size_t kMostMacroTerms = 2'000'000;

void count_terms(const Expr& expr, std::size_t& terms) {
  if (++terms > kMostMacroTerms || expr.depth() > kExpressionHeightLimit.maximum)
    throw Error(ErrorCode::kLimit, "the statement's macros stand for too large an expression");
  for (const Expr& argument : expr.arguments()) count_terms(argument, terms);
}

}  // namespace

const Macro* ExpressionBinder::find_macro(const std::string& name) const {
  if (!environment_.context) return nullptr;
  const Macros& macros = macro_ ? macro_->earlier : environment_.context->macros;
  const auto found = macros.find(name);
  return found == macros.end() ? nullptr : found->second.get();
}

std::optional<Expr> ExpressionBinder::macro_argument(const std::string& name) const {
  for (std::size_t i = 0; i < macro_arguments_.size(); ++i) {
    if (macro_->parameters[i].name == name) return macro_arguments_[i];
  }
  return std::nullopt;
}

Expr ExpressionBinder::expand_macro(const Macro& macro, std::span<const Expr> arguments) {
  const Environment alone = Environment::top_level(environment_.statement, *environment_.context);
  const Scope no_columns;
  ExpressionBinder body(alone, no_columns, {.name = "a macro"});
  body.macro_ = &macro;
  body.macro_arguments_ = arguments;
  Expr value = body.bind(macro.body);
  body.refuse_prerequisites();
  count_terms(value, environment_.statement.macro_terms);
  return value;
}

Expr ExpressionBinder::bind_macro_call(const Macro& macro, const ast::Expression& expression) {
  const ast::Call& call = *expression.as<ast::Call>();
  std::vector<Expr> arguments = bind_operands(expression);
  if (call.distinct || call.filtered || arguments.size() != macro.parameters.size()) {
    throw Error(ErrorCode::kInvalid, "macro '" + call.name.text + "' takes " +
                                         count_of(macro.parameters.size(), "plain argument"));
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = fold_constants(environment_.functions.cast(arguments[i], macro.parameters[i].type));
    if (!macro_) arguments[i] = computed_once(arguments[i], expression.span);
  }
  try {
    return expand_macro(macro, arguments);
  } catch (const Error& error) {
    // The error's own span points into the statement that made the macro.
    const std::string place = error.code() == ErrorCode::kLimit ? "" : "in macro '" + call.name.text + "': ";
    throw Error(error.code(), place + error.what(), expression.span, error.hint());
  }
}

}  // namespace binding

void check_macro(const Macro& macro, const BindContext& context) {
  using namespace binding;
  StatementState statement;
  std::vector<Expr> arguments;
  for (const auto& [name, type] : macro.parameters)
    arguments.push_back(statement.columns.reference(statement.columns.add(name, type)));
  ExpressionBinder(Environment::top_level(statement, context), Scope(), {}).expand_macro(macro, arguments);
}

}  // namespace jaldi
