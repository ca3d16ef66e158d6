#include "planner/binder/sql_expression.h"

#include "planner/binder/expression_binder.h"
#include "planner/sql/parser.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using namespace binding;

/// Columns are numbered as they are added, so their ids are their positions.
Scope positional_scope(const Schema& input, ColumnTable& columns) {
  std::vector<NamedColumn> named;
  for (const Field& field : input)
    named.push_back({to_lower(field.name), columns.add(field.name, field.type)});
  return Scope(std::move(named));
}

template <typename Bind>
auto bind_alone(const Schema& input, const FunctionRegistry& functions, std::string_view clause, Bind bind) {
  StatementState statement;
  const Environment environment{statement, functions};
  const Scope scope = positional_scope(input, statement.columns);
  ExpressionBinder binder(environment, scope, {.name = clause});
  auto bound = bind(binder);
  binder.refuse_prerequisites();
  return bound;
}

}  // namespace

Named<Expr> bind_sql_expression(std::string_view sql, const Schema& input,
                                const FunctionRegistry& functions) {
  const ast::SelectItem item = parse_named_expression(sql);
  const Expr bound = bind_alone(input, functions, "a step's expression",
                                [&](ExpressionBinder& binder) { return binder.bind(*item.value); });
  if (item.alias) return {bound, item.alias->text};
  return {bound, bound.is_column() ? input[bound.column_id()].name : ""};
}

Named<AggregateCall> bind_sql_aggregate(std::string_view sql, const Schema& input,
                                        const FunctionRegistry& functions) {
  const ast::SelectItem item = parse_named_expression(sql);
  const auto* call = item.value->as<ast::Call>();
  if (!call || !is_aggregate_function(call->name.text)) {
    throw Error(ErrorCode::kInvalid, "expected a call of an aggregate function", item.value->span,
                call ? suggest_closest(call->name.text, aggregate_function_names()) : "");
  }
  if (call->distinct) {
    throw Error(ErrorCode::kUnsupported, "DISTINCT is not supported in a step's measure", item.value->span,
                "group by the argument in an earlier step");
  }
  return {bind_alone(input, functions, "another aggregate",
                     [&](ExpressionBinder& binder) { return binder.bind_aggregate_call(*item.value); }),
          item.alias ? item.alias->text : ""};
}

}  // namespace jaldi
