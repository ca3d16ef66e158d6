#include "planner/binder/constraints.h"

#include <algorithm>

#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "operators/write/partition_path.h"
#include "planner/binder/sql_expression.h"
#include "planner/catalog/partitions.h"
#include "planner/sql/parser.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

const Constraint* enabled_default(const Table& table, const std::string& column) {
  const auto found = std::ranges::find_if(table.constraints, [&](const Constraint& constraint) {
    return constraint.enabled && constraint.kind == Constraint::Kind::kDefault &&
           constraint.columns[0] == column;
  });
  return found == table.constraints.end() ? nullptr : &*found;
}

void place_at(ast::Expression& expression, Span span) {
  expression.span = span;
  for (ast::Expression& operand : expression.operands) place_at(operand, span);
}

/// One for each of the table's columns and partition columns.
std::vector<Expr> written_values(const BoundQuery& query) {
  const Table& table = *query.target->table;
  std::vector<Expr> values, fixed;
  for (const ColumnId id : query.outputs) values.push_back(query.columns.reference(id));
  for (const std::string_view folder : partition_folders(query.target->static_partition)) {
    const Field& column = table.partition_columns[fixed.size()];
    fixed.push_back(Expr::literal(parse_partition_folder(column, folder).value(), column.type));
  }
  values.insert(values.begin() + table.columns.size(), fixed.begin(), fixed.end());
  return values;
}

/// TRUE for a row that breaks it.
Expr breach_of(const Constraint& constraint, const Schema& columns, std::span<const Expr> values,
               const FunctionRegistry& functions) {
  if (constraint.kind == Constraint::Kind::kNotNull) {
    const auto column = std::ranges::find(columns, constraint.columns[0], &Field::name);
    return make_call(calls::kIsNull, {values[column - columns.begin()]});
  }
  const auto value_of = [&](const Expr& column) { return values[column.column_id()]; };
  return make_call(calls::kNot, {replace_columns(bind_check(constraint, columns, functions), value_of)});
}

}  // namespace

Expr bind_check(const Constraint& check, const Schema& columns, const FunctionRegistry& functions) {
  const Expr condition = bind_sql_expression(check.expression, columns, functions).bound;
  if (condition.type() == TypeKind::kBoolean) return condition;
  throw Error(ErrorCode::kType, "CHECK needs a BOOLEAN, not " + condition.type().to_string());
}

Expr bind_default(const Constraint& constraint, const Field& column, const FunctionRegistry& functions) {
  return functions.cast(bind_sql_expression(constraint.expression, Schema(), functions).bound, column.type);
}

Expr default_value(const Table& table, const Field& column, const FunctionRegistry& functions) {
  const Constraint* constraint = enabled_default(table, column.name);
  return constraint ? bind_default(*constraint, column, functions) : Expr::literal(Value(), column.type);
}

ast::Values with_defaults(ast::Values values, const Table& table, const Schema& columns) {
  for (ast::Values::Row& row : values.rows) {
    for (std::size_t i = 0; i < std::min(row.values.size(), columns.size()); ++i) {
      const auto* name = row.values[i].as<ast::ColumnName>();
      if (!name || name->parts.size() > 1 || name->parts[0].text != "default") continue;
      const Constraint* constraint = enabled_default(table, columns[i].name);
      const Span span = row.values[i].span;
      row.values[i] = *parse_named_expression(constraint ? constraint->expression : "NULL").value;
      place_at(row.values[i], span);
    }
  }
  return values;
}

void enforce_constraints(BoundQuery& query, const BindContext& context) {
  const Table& table = *query.target->table;
  if (table.constraints.empty() || !context.settings.get(settings::kEnforceConstraints)) return;
  const Schema columns = table.all_columns();
  const std::vector<Expr> values = written_values(query);
  std::vector<Expr> cases;
  for (const Constraint& constraint : table.constraints) {
    if (!constraint.enabled || constraint.kind == Constraint::Kind::kDefault) continue;
    const std::string rule = constraint.kind == Constraint::Kind::kCheck
                                 ? "CHECK (" + constraint.expression + ")"
                                 : constraint.columns[0] + " NOT NULL";
    cases.push_back(breach_of(constraint, columns, values, context.functions));
    cases.push_back(Expr::string("a row breaks constraint '" + constraint.name + "' of table '" +
                                 table.full_name() + "': " + rule));
  }
  if (cases.empty()) return;
  cases.push_back(Expr::literal(Value(), TypeKind::kString));
  // The test is part of a value that is written. As a filter, it could move below a join and meet other rows.
  const Expr fails = context.functions.call("fails_with", {make_call(calls::kCase, std::move(cases))});
  const Expr first = make_call(calls::kCase, {fails, Expr::literal(Value(), values[0].type()), values[0]});
  query.outputs[0] = query.columns.add(table.columns[0].name, values[0].type());
  query.plan = Plan(plan::Project{{{query.outputs[0], first}}}, {query.plan});
}

}  // namespace jaldi
