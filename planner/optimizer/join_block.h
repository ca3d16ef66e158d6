#pragma once

#include <optional>
#include <vector>

#include "planner/plan/columns.h"

namespace jaldi {

/// A plan made only of scans, inner joins, filters and projections, taken apart.
struct JoinBlock {
  /// Nothing for another kind of plan, or one with hints, samples or calls such as rand().
  static std::optional<JoinBlock> of(const Plan& plan);

  /// An expression over the plan's output, as one over the scans' columns.
  [[nodiscard]] Expr over_scans(const Expr& expr) const { return inline_assignments(expr, assignments); }

  /// Ordered by ScanKind, and else as they stand in the plan.
  std::vector<Plan> scans;
  /// These two name only the scans' columns.
  std::vector<Expr> terms;
  std::vector<plan::Assignment> assignments;
};

}  // namespace jaldi
