#pragma once

#include <optional>

#include "planner/plan/plan.h"

namespace jaldi {

/// Measures in two steps: over finer groups, and then over those groups' results.
struct SplitMeasures {
  std::vector<plan::Measure> lower;
  std::vector<plan::Measure> upper;
  /// The original columns, from those of `upper`.
  std::vector<plan::Assignment> results;
};

/// Nothing if one of them cannot be split exactly. None is DISTINCT.
std::optional<SplitMeasures> split_measures(const std::vector<plan::Measure>& measures, ColumnTable& columns);

}  // namespace jaldi
