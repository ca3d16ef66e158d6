#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include "planner/plan/plan.h"

// Which columns expressions and plans name, and how to make them name others.

namespace jaldi {

using ColumnSet = std::set<ColumnId>;
using ColumnMap = std::unordered_map<ColumnId, ColumnId>;

void add_columns(const Expr& expr, ColumnSet& columns);
ColumnSet columns_of(const Expr& expr);
ColumnSet output_set(const Plan& plan);
bool yields(const Plan& plan, ColumnId column);

bool names_any(const Expr& expr, const ColumnSet& columns);
bool names_only(const Expr& expr, const ColumnSet& columns);

/// The columns that the node itself reads, from its inputs or from an enclosing query.
ColumnSet used_columns(const Plan::Node& node);
/// The same for all nodes of the plan.
ColumnSet used_columns(const Plan& plan);
bool names_any(const Plan::Node& node, const ColumnSet& columns);
/// Whether any node of the plan reads one of `columns`.
bool plan_names_any(const Plan& plan, const ColumnSet& columns);

/// Whether no expression at any depth calls a function such as rand().
bool is_deterministic(const Plan& plan);
bool is_deterministic(const Plan::Node& node);

/// The node with `change` applied to each of its expressions.
Plan::Node map_expressions(Plan::Node node, const std::function<Expr(const Expr&)>& change);

/// With the ids in `renamed` replaced, where they are defined and where they are read.
Expr rename_columns(const Expr& expr, const ColumnMap& renamed);
Plan::Node rename_columns(Plan::Node node, const ColumnMap& renamed);

/// A copy that defines new columns. `renamed` learns them.
Plan copy_with_new_columns(const Plan& plan, ColumnTable& columns, ColumnMap& renamed);

/// With each column that `assignments` define replaced by its value.
Expr inline_assignments(const Expr& expr, const std::vector<plan::Assignment>& assignments);

}  // namespace jaldi
