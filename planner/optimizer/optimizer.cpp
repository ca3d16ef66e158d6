#include "planner/optimizer/optimizer.h"

#include "planner/optimizer/rules.h"
#include "planner/optimizer/strict_checks.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

struct Rule {
  Plan (*apply)(const Plan&, RuleContext&);
  /// The plan cannot be compiled without it, or would give other rows.
  bool is_required = false;
};

constexpr Rule kRules[] = {
    {simplify_expressions},
    {choose_shared_subplans, true},
    // Decorrelation may copy or share a subquery's outer rows, which should be few and narrow by then.
    {push_filters},
    {prune_columns},
    {decorrelate, true},
    {order_limited_groups, true},
    {push_filters},
    {filter_shared_subplans},
    {find_anti_joins},
    // Unused assignments would otherwise cut a tree of joins in two.
    {prune_columns},
    // From here on, estimates count only the files that will be read.
    {prune_partitions, true},
    {fuse_aggregates},
    {split_distinct_aggregates, true},
    {share_scans},
    {split_large_sets},
    {find_top_keys_first},
    {order_joins},
    {aggregate_before_expanding},
    {cascade_grouping_sets},
    {aggregate_before_branching},
    {aggregate_eagerly},
};

}  // namespace

void optimize(BoundQuery& query, Estimator& estimator, const Settings& settings) {
  RuleContext context{query.columns, query.outputs, estimator};
  context.optimizes = settings.get(settings::kOptimizer);
  check_strict_plan(query.plan, context, settings);
  for (const Rule& rule : kRules) {
    if (context.optimizes || rule.is_required) query.plan = rule.apply(query.plan, context);
  }
}

}  // namespace jaldi
