#pragma once

#include "planner/dag_file/step_expressions.h"

namespace jaldi {

/// The typed tree of an expression that is SQL text or a tree.
proto::Expression bind_expression(const proto::Expression& written, const ExpressionSlot& slot,
                                  const FunctionRegistry& functions);

/// Binds the expressions of `step`, which is the one at `site`, and fills in what it left out.
void bind_step(proto::Step& step, const StepSite& site);

}  // namespace jaldi
