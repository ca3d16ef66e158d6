#pragma once

#include "planner/optimizer/rules.h"
#include "runtime/settings.h"

// What hive.mapred.mode=strict and the hive.strict.checks settings refuse. Each check throws kInvalid.

namespace jaldi {

/// For a bound plan, before any rule has changed it.
void check_strict_plan(const Plan& plan, RuleContext& context, const Settings& settings);

/// For a call as it was written, since casts hide its operands' types from the plan.
void check_strict_call(std::string_view name, std::span<const Expr> operands, const Settings& settings);

}  // namespace jaldi
