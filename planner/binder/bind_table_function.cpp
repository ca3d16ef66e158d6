#include "operators/explode/table_functions.h"
#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "planner/binder/expression_binder.h"

namespace jaldi::binding {
namespace {

ColumnIds add_element_columns(const Type& list, ColumnTable& columns) {
  if (list.kind() == TypeKind::kArray) return {columns.add("element", list.element())};
  ColumnIds ids;
  if (!list.is_nested()) return ids;
  for (const Field& field : list.element().fields()) ids.push_back(columns.add(field.name, field.type));
  return ids;
}

plan::Project spread_fields(const Expr& structure, ColumnTable& columns) {
  plan::Project fields;
  for (const auto& [name, type] : structure.type().fields()) {
    const Expr field =
        make_call(calls::kField, {structure, Expr::literal(Value::string(name), TypeKind::kString)});
    fields.columns.push_back({columns.add(name, type), field});
  }
  return fields;
}

TableCall with_names(TableCall call, std::span<const ast::Identifier> names, const std::string& function) {
  if (!names.empty() && names.size() != call.names.size()) {
    throw Error(ErrorCode::kInvalid,
                function + " yields " + count_of(call.names.size(), "column") + " here, but AS names " +
                    std::to_string(names.size()),
                Span{names.front().span.begin, names.back().span.end});
  }
  for (std::size_t i = 0; i < names.size(); ++i) call.names[i] = names[i].text;
  return call;
}

}  // namespace

bool ExpressionBinder::is_table_call(const ast::Expression& expression) const {
  const auto* call = expression.as<ast::Call>();
  if (!call || find_macro(call->name.text)) return false;
  const FunctionInfo* info = environment_.functions.info(resolved_name(call->name).value_or(call->name.text));
  return info && info->kind == FunctionKind::kTable;
}

std::vector<NamedColumn> ExpressionBinder::bind_table_call(const ast::Expression& as_written,
                                                           std::span<const ast::Identifier> names,
                                                           bool outer) {
  const std::optional<ast::Expression> resolved = as_resolved_call(as_written);
  const ast::Expression& expression = resolved ? *resolved : as_written;
  const auto* written = expression.as<ast::Call>();
  if (written && !environment_.functions.info(written->name.text)) reject_function(written->name);
  if (!is_table_call(as_written) || written->distinct || written->filtered)
    throw Error(ErrorCode::kInvalid, "expected a plain call of a table function, such as explode",
                expression.span);
  const std::string& function = written->name.text;
  std::vector<Expr> arguments = bind_operands(expression);
  for (Expr& argument : arguments) argument = computed_once(argument, expression.span);
  const TableCall call = at_span(expression.span, [&] {
    return with_names(make_table_call(function, arguments, environment_.functions), names, function);
  });

  ColumnTable& columns = environment_.statement.columns;
  ColumnIds ids;
  plan::Project computed;
  for (const Expr& value : call.values)
    computed.columns.push_back({columns.add("value", value.type()), over_groups(value)});
  if (call.list) {
    plan::Explode explode{.list = over_groups(call.list),
                          .columns = add_element_columns(call.list.type(), columns),
                          .outer = outer};
    if (call.has_position || explode.columns.empty())
      explode.position = columns.add("position", TypeKind::kInt);
    if (call.has_position) ids.push_back(*explode.position);
    if (call.spreads_fields) {
      computed = spread_fields(columns.reference(explode.columns.front()), columns);
    } else {
      std::ranges::copy(explode.columns, std::back_inserter(ids));
    }
    prerequisites_.push_back({std::move(explode), std::nullopt, expression.span});
  }
  for (const plan::Assignment& column : computed.columns) ids.push_back(column.id);
  if (!computed.columns.empty())
    prerequisites_.push_back({std::move(computed), std::nullopt, expression.span});
  std::vector<NamedColumn> named;
  for (const ColumnId id : ids) {
    named.push_back({call.names[named.size()], id});
    columns.rename(id, named.back().name);
  }
  return named;
}

BoundFrom bind_lateral_views(BoundFrom input, std::span<const ast::LateralView> views,
                             const Environment& environment) {
  for (const ast::LateralView& view : views) {
    ExpressionBinder binder(environment, input.scope, {.name = "LATERAL VIEW"});
    std::vector<NamedColumn> columns = binder.bind_table_call(view.call, view.column_aliases, view.outer);
    input.plan = apply_prerequisites(input.plan, binder.take_prerequisites(), environment.statement);
    const ast::Identifier alias = view.alias.value_or(ast::Identifier());
    input.scope.extend(Scope(std::move(columns), alias.text, "", alias.span));
  }
  return input;
}

}  // namespace jaldi::binding
