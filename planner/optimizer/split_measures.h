#pragma once

#include <optional>

#include "planner/plan/columns.h"

namespace jaldi {

/// Measures in two steps: over finer groups, and then over those groups' results.
struct SplitMeasures {
  std::vector<plan::Measure> lower;
  std::vector<plan::Measure> upper;
  /// The original columns, from those of `upper`.
  std::vector<plan::Assignment> results;
};

/// Nothing if one of them cannot be split exactly. None is DISTINCT. If the finer groups have `keys`, a CASE
/// whose conditions name only those is left to the upper step.
std::optional<SplitMeasures> split_measures(const std::vector<plan::Measure>& measures, ColumnTable& columns,
                                            const ColumnSet& keys = {});

/// The conditions, if the call's one argument is a CASE whose values need no guarding.
std::vector<Expr> branch_conditions(const AggregateCall& call);

/// The lower step: its keys are those of the input's columns that are in `keys`, under their own ids.
Plan group_by_columns(const Plan& input, const ColumnSet& keys, std::vector<plan::Measure> measures,
                      const ColumnTable& columns);

}  // namespace jaldi
