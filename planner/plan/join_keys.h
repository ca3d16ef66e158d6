#pragma once

#include <optional>
#include <vector>

#include "planner/plan/columns.h"

namespace jaldi {

/// An equality of which each side names columns of one input alone. Both sides have one type.
struct JoinKey {
  Expr left;
  Expr right;
  bool null_safe = false;
};

std::optional<JoinKey> as_join_key(const Expr& term, const ColumnSet& left, const ColumnSet& right);

struct JoinTerms {
  std::vector<JoinKey> keys;
  std::vector<Expr> residual;
};

/// The terms of a Join node's condition, without its IN comparison.
JoinTerms split_join_condition(const Plan& join);

}  // namespace jaldi
