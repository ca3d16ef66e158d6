#pragma once

#include <optional>
#include <vector>

#include "planner/plan/columns.h"

namespace jaldi {

/// An equality of which each side names columns of one input alone. Both sides have one type.
struct EquiKey {
  Expr left;
  Expr right;
  bool null_safe = false;
};

std::optional<EquiKey> as_join_key(const Expr& term, const ColumnSet& left, const ColumnSet& right);

struct JoinTerms {
  std::vector<EquiKey> keys;
  std::vector<Expr> residual;
};

/// The terms of a Join node's condition, without its IN comparison.
JoinTerms split_join_condition(const Plan& join);

}  // namespace jaldi
