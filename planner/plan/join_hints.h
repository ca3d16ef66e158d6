#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "planner/plan/plan.h"

namespace jaldi {

/// What the user asks of the join that has some table or subquery as an input. It rides on the scans beneath
/// that input, so that it outlasts every rewrite.
struct JoinHint {
  /// In Spark's order of precedence.
  enum class Kind { kBroadcast, kMerge, kShuffleHash, kNestedLoop, kStream };

  Kind kind;
  /// Warns the user that it has no effect, and why.
  std::function<void(const std::string& reason)> refuse;
};

using JoinHints = std::vector<std::shared_ptr<const JoinHint>>;

/// Those that concern the plan's rows as a whole.
JoinHints hints_of(const Plan& plan);

}  // namespace jaldi
