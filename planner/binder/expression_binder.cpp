#include "planner/binder/expression_binder.h"

#include <algorithm>
#include <array>

#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"

namespace jaldi::binding {
namespace {

constexpr auto kTableFunctions = std::to_array<std::string_view>(
    {"explode", "posexplode", "inline", "stack", "json_tuple", "parse_url_tuple"});

/// Folding as the tree is built lets functions that need a constant argument take a constant expression.
Expr folded(const Expr& call) {
  return std::ranges::all_of(call.arguments(), &Expr::is_literal) ? fold_constants(call) : call;
}

[[noreturn]] void reject_unknown_function(const ast::Identifier& name, const FunctionRegistry& functions) {
  if (std::ranges::find(kTableFunctions, name.text) != kTableFunctions.end()) {
    throw Error(ErrorCode::kUnsupported, "table function '" + name.text + "' is not supported", name.span);
  }
  throw Error(ErrorCode::kUnknownName, "unknown function '" + name.text + "'", name.span,
              suggest_closest(name.text, functions.names()));
}

}  // namespace

Expr ExpressionBinder::bind(const ast::Expression& expression) { return over_groups(bind_tree(expression)); }

Expr ExpressionBinder::bind_condition(const ast::Expression& expression) {
  const Expr condition = bind(expression);
  const TypeKind kind = condition.type().kind();
  if (kind == TypeKind::kBoolean || kind == TypeKind::kVoid) return make_cast(condition, TypeKind::kBoolean);
  throw Error(ErrorCode::kType,
              std::string(clause_.name) + " needs a boolean condition, not " + condition.type().to_string(),
              expression.span);
}

Expr ExpressionBinder::bind_column(const NamedColumn& column, Span span) {
  if (clause_.grouping) clause_.grouping->note_plain_use(column.id, column.name, span);
  return environment_.statement.columns.reference(column.id);
}

AggregateCall ExpressionBinder::bind_aggregate_call(const ast::Expression& expression) {
  const std::string& name = expression.as<ast::Call>()->name.text;
  return at_span(expression.span, [&] { return make_aggregate_call(name, bind_operands(expression)); });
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
  for (const ast::Expression& operand : expression.operands) operands.push_back(bind_tree(operand));
  return operands;
}

Expr ExpressionBinder::bind_node(const ast::Literal& literal, const ast::Expression& /*expression*/) {
  return Expr::literal(literal.value, literal.type);
}

Expr ExpressionBinder::bind_node(const ast::Call& call, const ast::Expression& expression) {
  const std::string& name = call.name.text;
  if (is_aggregate_function(name)) return bind_aggregate(call, expression);
  if (!environment_.functions.contains(name)) reject_unknown_function(call.name, environment_.functions);
  if (call.distinct)
    throw Error(ErrorCode::kInvalid, "DISTINCT needs an aggregate, and '" + name + "' is none");
  return folded(environment_.functions.call(name, bind_operands(expression)));
}

Expr ExpressionBinder::bind_aggregate(const ast::Call& call, const ast::Expression& expression) {
  if (!clause_.grouping) {
    throw Error(ErrorCode::kInvalid,
                "aggregate '" + call.name.text + "' is not allowed in " + std::string(clause_.name));
  }
  ExpressionBinder arguments(environment_, scope_, {.name = "another aggregate"});
  AggregateCall bound = arguments.bind_aggregate_call(expression);
  if (arguments.uses_.empty() && !arguments.outer_columns_.empty()) {
    throw Error(ErrorCode::kUnsupported,
                "an aggregate of only an enclosing query's columns is not supported");
  }
  return clause_.grouping->add_measure(std::move(bound), call.distinct, arguments.take_prerequisites());
}

Expr ExpressionBinder::bind_node(const ast::Cast& cast, const ast::Expression& expression) {
  const Expr operand = bind_tree(expression.operands.front());
  Expr result = folded(environment_.functions.cast(operand, cast.type));
  if (cast.is_literal && (!result.is_literal() || result.value().is_null())) {
    throw Error(ErrorCode::kInvalid, "this is not a valid " + cast.type.to_string());
  }
  return result;
}

Expr ExpressionBinder::bind_node(const ast::Interval& interval, const ast::Expression& expression) {
  return interval_literal(bind_tree(expression.operands.front()), interval);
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

Expr ExpressionBinder::bind_node(const ast::Subquery& subquery, const ast::Expression& expression) {
  using enum ast::Subquery::Kind;
  if (!environment_.context) {
    throw Error(ErrorCode::kUnsupported, "a subquery is not supported in " + std::string(clause_.name));
  }
  const std::vector<Expr> operands = bind_operands(expression);
  Environment inside = environment_.inner();
  inside.outer = this;
  const Relation relation = bind_relation(*subquery.query, inside, RowOrder::kIgnored);
  if (subquery.kind != kExists && relation.columns.size() != 1) {
    throw Error(ErrorCode::kInvalid,
                "this subquery must yield 1 column, not " + std::to_string(relation.columns.size()),
                subquery.query->span);
  }
  ColumnTable& columns = environment_.statement.columns;
  Expr result = columns.reference(relation.columns.front().id);
  plan::Join join{.type = subquery.kind == kScalar ? plan::JoinType::kSingle : plan::JoinType::kMark,
                  .lateral = true};
  if (subquery.kind == kIn)
    join.in_comparison = make_call(calls::kEqual, {over_groups(operands.front()), result});
  if (subquery.kind != kScalar) {
    join.mark = columns.add("matched", TypeKind::kBoolean);
    result = columns.reference(join.mark);
  }
  prerequisites_.push_back({std::move(join), relation.plan, expression.span});
  return result;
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
