#include "planner/binder/sql_expression.h"

#include "planner/binder/expression_binder.h"
#include "planner/sql/parser.h"
#include "runtime/text.h"

namespace jaldi {

struct SqlInput::Index {
  binding::StatementState statement;
  binding::Scope scope;
};

SqlInput::Index& SqlInput::index() const {
  if (index_) return *index_;
  index_ = std::make_shared<Index>();
  // Columns are numbered as they are added, so their ids are their positions.
  std::vector<binding::NamedColumn> named;
  for (const Field& field : columns)
    named.push_back({to_lower(field.name), index_->statement.columns.add(field.name, field.type)});
  index_->scope = binding::Scope(std::move(named));
  return *index_;
}

namespace {

using namespace binding;

template <typename Bind>
auto bind_alone(const SqlInput& input, const FunctionRegistry& functions, std::string_view clause,
                Bind bind) {
  const Environment environment{input.index().statement, functions};
  ExpressionBinder binder(environment, input.index().scope, {.name = clause});
  auto bound = bind(binder);
  binder.refuse_prerequisites();
  return bound;
}

}  // namespace

Named<Expr> bind_sql_expression(std::string_view sql, const SqlInput& input,
                                const FunctionRegistry& functions) {
  const ast::SelectItem item = parse_named_expression(sql);
  const Expr bound = bind_alone(input, functions, "a step's expression",
                                [&](ExpressionBinder& binder) { return binder.bind(*item.value); });
  if (item.alias) return {bound, item.alias->text};
  return {bound, bound.is_column() ? input.columns[bound.column_id()].name : ""};
}

Named<AggregateCall> bind_sql_aggregate(std::string_view sql, const SqlInput& input,
                                        const FunctionRegistry& functions) {
  const ast::SelectItem item = parse_named_expression(sql);
  const auto* call = item.value->as<ast::Call>();
  if (!call || !functions.is_aggregate(call->name.text)) {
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
