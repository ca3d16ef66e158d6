#include "planner/binder/expression_binder.h"

#include <algorithm>

#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "planner/binder/hypothetical_rank.h"
#include "planner/optimizer/strict_checks.h"
#include "runtime/setting_names.h"

namespace jaldi::binding {
namespace {

/// Folding as the tree is built lets functions that need a constant argument take a constant expression.
Expr folded(const Expr& call) {
  return std::ranges::all_of(call.arguments(), &Expr::is_literal) ? fold_constants(call) : call;
}

bool is_row_in_list(const ast::Call& call, const ast::Expression& expression) {
  return call.name.text == calls::kIn && std::ranges::all_of(expression.operands, &ast::Expression::is_row);
}

/// Whether the setting makes the quotient of these two a DECIMAL, as the standard has it.
bool divides_exactly(std::span<const Expr> operands, const Settings& settings) {
  return operands.size() == 2 && operands[0].type().is_integer() && operands[1].type().is_integer() &&
         settings.get(Setting<std::string>{"hive.compat"}) == "latest";
}

}  // namespace

Expr ExpressionBinder::bind(const ast::Expression& expression) { return over_groups(bind_tree(expression)); }

Expr ExpressionBinder::bind_condition(const ast::Expression& expression) {
  const Expr condition = bind(expression);
  const TypeKind kind = condition.type().kind();
  if (kind <= TypeKind::kChar) return make_cast(condition, TypeKind::kBoolean);
  throw Error(ErrorCode::kType,
              std::string(clause_.name) + " needs a boolean condition, not " + condition.type().to_string(),
              expression.span);
}

Expr ExpressionBinder::bind_column(const NamedColumn& column, Span span) {
  const Expr value = environment_.statement.columns.reference(column.id);
  if (!clause_.grouping) return value;
  clause_.grouping->note_plain_use(column.id, column.name, span);
  return use_computed_columns(value, clause_.grouping->keys());
}

AggregateCall ExpressionBinder::bind_aggregate_call(const ast::Expression& expression) {
  const std::string& name = expression.as<ast::Call>()->name.text;
  return at_span(expression.span,
                 [&] { return environment_.functions.aggregate_call(name, bind_operands(expression)); });
}

bool ExpressionBinder::is_own_column(const Expr& value) const {
  return value.is_column() && !outer_columns_.contains(value.column_id());
}

void ExpressionBinder::refuse_prerequisites() const {
  if (prerequisites_.empty()) return;
  const Prerequisite& first = prerequisites_.front();
  const std::string what = first.subquery ? "a subquery" : "a random value under BETWEEN or CASE";
  throw Error(ErrorCode::kUnsupported, what + " is not supported in " + std::string(clause_.name),
              first.span);
}

Expr ExpressionBinder::bind_tree(const ast::Expression& expression) {
  const NestingLevel level(environment_.statement.expression_depth, kExpressionHeightLimit, expression.span);
  if (clause_.grouping) {
    if (std::optional<Expr> key = clause_.grouping->find_written_key(expression, clause_.aliases != nullptr))
      return *key;
  }
  try {
    return std::visit([&](const auto& node) { return bind_node(node, expression); }, expression.node);
  } catch (const Error& error) {
    throw error.located(expression.span);
  }
}

std::vector<Expr> ExpressionBinder::bind_operands(const ast::Expression& expression) {
  std::vector<Expr> operands;
  for (const ast::Expression& operand : expression.operands) {
    const auto* star = operand.as<ast::Star>();
    if (!star) {
      operands.push_back(bind_tree(operand));
      continue;
    }
    for (const NamedColumn& column : scope_.star(star->qualifier, operand.span)) {
      if (column.is_partition) continue;
      uses_.insert_or_assign(column.id, Use{column.name, operand.span});
      operands.push_back(environment_.statement.columns.reference(column.id));
    }
  }
  return operands;
}

Expr ExpressionBinder::bind_node(const ast::Literal& literal, const ast::Expression& /*expression*/) {
  return Expr::literal(literal.value, literal.type);
}

Expr ExpressionBinder::bind_node(const ast::Call& call, const ast::Expression& expression) {
  if (const Macro* macro = find_macro(call.name.text)) return bind_macro_call(*macro, expression);
  const std::optional<ast::Expression> resolved = as_resolved_call(expression);
  return resolved ? bind_call(*resolved->as<ast::Call>(), *resolved) : bind_call(call, expression);
}

std::optional<std::string> ExpressionBinder::resolved_name(const ast::Identifier& name) const {
  const BindContext* context = environment_.context;
  if (!context || !context->resolve_declared_function) return std::nullopt;
  return at_span(name.span, [&] { return context->resolve_declared_function(name.text); });
}

std::optional<ast::Expression> ExpressionBinder::as_resolved_call(const ast::Expression& expression) const {
  const auto* call = expression.as<ast::Call>();
  const std::optional<std::string> name = call ? resolved_name(call->name) : std::nullopt;
  if (!name) return std::nullopt;
  ast::Expression renamed = expression;
  std::get<ast::Call>(renamed.node).name.text = *name;
  return renamed;
}

Expr ExpressionBinder::bind_call(const ast::Call& call, const ast::Expression& expression) {
  const std::string& name = call.name.text;
  if (environment_.functions.is_aggregate(name) || is_hypothetical_rank(name))
    return bind_aggregate(call, expression);
  if (enclosing_window_ && (name == "lag" || name == "lead"))
    return bind_window(expression, *enclosing_window_);
  if (is_window_function(name)) throw Error(ErrorCode::kInvalid, "window function '" + name + "' needs OVER");
  if (call.distinct || call.filtered) {
    if (!environment_.functions.info(name)) reject_function(call.name);
    throw Error(ErrorCode::kInvalid, std::string(call.distinct ? "DISTINCT" : "FILTER") +
                                         " needs an aggregate, and '" + name + "' is none");
  }
  if (is_row_in_list(call, expression)) return bind_row_in_list(expression);
  if (name == "grouping") {
    if (!clause_.grouping)
      throw Error(ErrorCode::kInvalid, "grouping is not allowed in " + std::string(clause_.name));
    return clause_.grouping->absence_of(bind_operands(expression), environment_.functions);
  }
  if (!environment_.functions.contains(name)) reject_function(call.name);
  std::vector<Expr> operands = bind_operands(expression);
  if (const BindContext* context = environment_.context) {
    check_strict_call(name, operands, context->settings);
    if (name == calls::kDivide && divides_exactly(operands, context->settings))
      operands[0] = folded(make_cast(operands[0], common_type(operands[0].type(), Type::decimal(1, 0))));
  }
  return folded(environment_.functions.call(name, std::move(operands)));
}

void ExpressionBinder::reject_function(const ast::Identifier& name) const {
  const FunctionInfo* info = environment_.functions.info(name.text);
  if (info && info->kind == FunctionKind::kTable) {
    throw Error(ErrorCode::kInvalid,
                "table function '" + name.text + "' is not allowed inside an expression or in " +
                    std::string(clause_.name),
                name.span, "select it alone, or use LATERAL VIEW");
  }
  throw Error(ErrorCode::kUnknownName, "unknown function '" + name.text + "'", name.span,
              suggest_closest(name.text, environment_.functions.names()));
}

Expr ExpressionBinder::bind_node(const ast::Row& /*row*/, const ast::Expression& expression) {
  return folded(environment_.functions.call("struct", bind_operands(expression)));
}

Expr ExpressionBinder::bind_node(const ast::Star& /*star*/, const ast::Expression& /*expression*/) {
  throw Error(ErrorCode::kInvalid, "a star is not allowed here");
}

Expr ExpressionBinder::bind_aggregate(const ast::Call& call, const ast::Expression& expression) {
  // As in HAVING EXISTS (... WHERE x = max(outer.y)), where it is an aggregate of the outer query.
  ExpressionBinder* outer = environment_.outer;
  if (outer && (!clause_.grouping || outer->clause_.aliases) && names_only_outer_columns(expression)) {
    Expr measure = outer->bind_aggregate(call, expression);
    for_each_column(measure, [&](const Expr& column) { outer_columns_.insert(column.column_id()); });
    return measure;
  }
  if (!clause_.grouping) {
    throw Error(ErrorCode::kInvalid,
                "aggregate '" + call.name.text + "' is not allowed in " + std::string(clause_.name));
  }
  ExpressionBinder arguments(environment_, scope_, {.name = "another aggregate"});
  const auto add_measure = [&](AggregateCall bound, bool distinct) {
    if (arguments.uses_.empty() && !arguments.outer_columns_.empty()) {
      throw Error(ErrorCode::kUnsupported,
                  "an aggregate of only an enclosing query's columns is not supported");
    }
    return clause_.grouping->add_measure(std::move(bound), distinct, arguments.take_prerequisites());
  };
  if (!is_hypothetical_rank(call.name.text))
    return add_measure(arguments.bind_aggregate_call(expression), call.distinct);
  if (call.distinct || call.filtered)
    throw Error(ErrorCode::kUnsupported, "DISTINCT and FILTER are not supported in " + call.name.text);
  std::vector<Expr> operands = arguments.bind_operands(expression);
  for (Expr& operand : operands) operand = arguments.computed_once(operand, expression.span);
  return hypothetical_rank(call.name.text, operands, environment_.context->settings.get(settings::kNullsLast),
                           add_measure);
}

Expr ExpressionBinder::bind_node(const ast::Cast& cast, const ast::Expression& expression) {
  const Expr operand = bind_tree(expression.operands.front());
  Expr result = folded(environment_.functions.cast(operand, cast.type));
  if (cast.is_literal && (!result.is_literal() || result.value().is_null())) {
    throw Error(ErrorCode::kInvalid, "this is not a valid " + cast.type.to_string());
  }
  return result;
}

Expr ExpressionBinder::bind_node(const ast::Between& /*between*/, const ast::Expression& expression) {
  const std::vector<Expr> operands = bind_operands(expression);
  const Expr value = computed_once(operands[0], expression.span);
  return make_call(calls::kAnd, {make_call(calls::kGreaterEqual, {value, operands[1]}),
                                 make_call(calls::kLessEqual, {value, operands[2]})});
}

Expr ExpressionBinder::bind_node(const ast::SimpleCase& /*simple_case*/, const ast::Expression& expression) {
  std::vector<Expr> operands = bind_operands(expression);
  const Expr value = computed_once(operands.front(), expression.span);
  for (std::size_t when = 1; when + 1 < operands.size(); when += 2) {
    operands[when] = at_span(expression.operands[when].span,
                             [&] { return make_call(calls::kEqual, {value, operands[when]}); });
  }
  operands.erase(operands.begin());
  return make_call(calls::kCase, std::move(operands));
}

Expr ExpressionBinder::computed_once(const Expr& value, Span span) {
  if (value.is_deterministic()) return value;
  std::vector<plan::Assignment> added;
  const ColumnId id = environment_.statement.column_for(over_groups(value), "drawn", added);
  if (!added.empty()) prerequisites_.push_back({plan::Project{std::move(added)}, std::nullopt, span});
  return environment_.statement.columns.reference(id);
}

Expr ExpressionBinder::over_groups(const Expr& value) {
  if (!clause_.grouping) return value;
  Expr result = use_computed_columns(value, clause_.grouping->keys());
  for_each_column(result, [&](const Expr& column) {
    const auto use = uses_.find(column.column_id());
    if (use != uses_.end()) clause_.grouping->note_plain_use(use->first, use->second.name, use->second.span);
  });
  return result;
}

}  // namespace jaldi::binding
