#pragma once

#include <optional>

#include "planner/plan/columns.h"

// What can be concluded from a condition or a value.

namespace jaldi {

/// Whether it cannot be true for a row in which all of `columns` are NULL.
bool rejects_nulls(const Expr& condition, const ColumnSet& columns);

/// Whether it is FALSE or NULL for every row, as far as its literals show.
bool is_never_true(const Expr& condition);

/// For an OR: a weaker condition over `columns` alone, if each alternative says something of them.
std::optional<Expr> implied_condition(const Expr& condition, const ColumnSet& columns);

/// The column, if the term only compares one column with literals.
std::optional<ColumnId> column_tested_by(const Expr& term);

/// Whether it is `column = column`, with both of one type.
bool equates_columns(const Expr& term);

/// Whether it is quick and cannot fail, so that it may be computed for rows that a condition keeps from it.
bool is_harmless(const Expr& value);

}  // namespace jaldi
