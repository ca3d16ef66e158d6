#pragma once

#include "planner/binder/binder.h"

// What NOT NULL, DEFAULT and CHECK mean for an insert. The spans of errors point into a constraint's own
// text.

namespace jaldi {

/// The condition, over positions in `columns`.
Expr bind_check(const Constraint& check, const Schema& columns, const FunctionRegistry& functions);
Expr bind_default(const Constraint& constraint, const Field& column, const FunctionRegistry& functions);

/// What an insert writes to a column that it does not fill.
Expr default_value(const Table& table, const Field& column, const FunctionRegistry& functions);

/// VALUES with each bare DEFAULT replaced. `columns` are those that its rows fill, in order.
ast::Values with_defaults(ast::Values values, const Table& table, const Schema& columns);

/// Makes a query that has its target fail at a row that breaks one of the table's constraints.
void enforce_constraints(BoundQuery& query, const BindContext& context);

}  // namespace jaldi
