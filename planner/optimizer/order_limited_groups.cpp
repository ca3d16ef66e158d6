#include "planner/optimizer/rules.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

// Keeping this few smallest keys costs little beside the aggregate.
constexpr std::uint64_t kMostOrderedGroups = 10'000;

const plan::Aggregate* aggregate_beneath(const Plan& plan) {
  return plan.as<plan::Project>() || plan.as<plan::Filter>() ? aggregate_beneath(plan.input())
                                                             : plan.as<plan::Aggregate>();
}

}  // namespace

Plan order_limited_groups(const Plan& plan, RuleContext& /*context*/) {
  return rewrite_bottom_up(plan, [](const Plan& node) {
    const auto* limit = node.as<plan::Limit>();
    const auto* aggregate = limit ? aggregate_beneath(node.input()) : nullptr;
    if (!aggregate || limit->rows + limit->offset > kMostOrderedGroups) return node;
    plan::Sort sort;
    for (const plan::Assignment& key : aggregate->keys) {
      if (!key.value.type().is_nested()) sort.keys.push_back({key.id});
    }
    return sort.keys.empty() ? node : node.with_inputs({Plan(std::move(sort), node.inputs())});
  });
}

}  // namespace jaldi
