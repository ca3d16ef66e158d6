#pragma once

#include "planner/session/session_state.h"

namespace jaldi {

/// Checks them, and names those that have no name.
void add_constraints(std::span<const ast::ConstraintDefinition> definitions, Table& table,
                     SessionState& session);

/// Throws unless the constraint fits the table's columns.
void check_constraint(const Constraint& constraint, const Table& table, Span span, SessionState& session);

}  // namespace jaldi
