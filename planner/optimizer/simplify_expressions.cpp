#include "planner/optimizer/rules.h"
#include "planner/optimizer/simplify_logic.h"
#include "planner/plan/rewrite.h"

namespace jaldi {

Plan simplify_expressions(const Plan& plan, RuleContext& /*context*/) {
  return rewrite_bottom_up(plan, [](const Plan& node) {
    return Plan(map_expressions(node.node(), node.as<plan::Filter>() ? simplified_condition : simplified),
                node.inputs());
  });
}

}  // namespace jaldi
