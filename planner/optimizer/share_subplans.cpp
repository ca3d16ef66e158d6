#include <algorithm>
#include <map>
#include <unordered_set>

#include "operators/expression/logic.h"
#include "planner/optimizer/rules.h"
#include "planner/optimizer/simplify_logic.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

// Each use gets a copy of them all, and so many together pass most rows anyway.
constexpr std::size_t kMostMergedFilters = 100;

// Holding a table's rows for a consumer that comes later costs more than reading them again, and keeps the
// filters that joins make at run time from its scan.
bool is_reduced(const Plan& plan) {
  if (plan.as<plan::Aggregate>() || plan.as<plan::Limit>() || plan.as<plan::Window>()) return true;
  return !plan.inputs().empty() && std::ranges::all_of(plan.inputs(), is_reduced);
}

struct Uses {
  Plan example;
  std::size_t count = 0;
};

void count_uses(const Plan& plan, std::size_t weight, std::map<ColumnId, Uses>& uses) {
  if (const auto* shared = plan.as<plan::Shared>()) {
    uses.try_emplace(shared->label, plan).first->second.count += weight;
  } else {
    for (const Plan& input : plan.inputs()) count_uses(input, weight, uses);
  }
}

ColumnSet labels_to_keep(const Plan& plan, bool optimizes) {
  ColumnSet kept;
  std::map<ColumnId, Uses> open;
  count_uses(plan, 1, open);
  // A label's count is complete once all greater ones are decided.
  while (!open.empty()) {
    const auto [example, count] = std::move(open.extract(std::prev(open.end())).mapped());
    const plan::Shared& shared = *example.as<plan::Shared>();
    const bool keeps = count >= shared.required_uses || (optimizes && count > 1 && is_reduced(example));
    if (keeps) kept.insert(shared.label);
    count_uses(example.input(), keeps ? 1 : count, open);
  }
  return kept;
}

/// What all consumers of one label ask for.
struct Demands {
  /// Over positions in place of columns.
  std::vector<Expr> conditions;
  std::unordered_set<Expr> known;
  /// The most Shared nodes that stand above one of its own.
  std::size_t depth = 0;
};

ColumnMap positions_of(const plan::Shared& shared) {
  ColumnMap positions;
  for (const ColumnId id : shared.columns) positions.emplace(id, positions.size());
  return positions;
}

void collect_demands(const Plan& plan, const Expr& condition, std::size_t depth,
                     std::map<ColumnId, Demands>& demands) {
  if (const auto* shared = plan.as<plan::Shared>()) {
    Demands& own = demands[shared->label];
    const Expr positioned = rename_columns(condition, positions_of(*shared));
    if (own.known.insert(positioned).second) own.conditions.push_back(positioned);
    own.depth = std::max(own.depth, depth++);
  }
  const auto* filter = plan.as<plan::Filter>();
  const Expr below = filter && filter->condition.is_deterministic() ? filter->condition : Expr::boolean(true);
  for (const Plan& input : plan.inputs()) collect_demands(input, below, depth, demands);
}

Plan with_demanded_filter(const Plan& plan, const plan::Shared& shared, const std::vector<Expr>& conditions) {
  if (conditions.size() > kMostMergedFilters || std::ranges::count(conditions, Expr::boolean(true)) > 0)
    return plan;
  const Expr any = replace_columns(make_or(conditions), [&](const Expr& position) {
    return Expr::column(shared.columns[position.column_id()], position.type());
  });
  return plan.with_inputs({with_filter(plan.input(), {simplified_condition(any)})});
}

}  // namespace

Plan choose_shared_subplans(const Plan& plan, RuleContext& context) {
  const ColumnSet kept = labels_to_keep(plan, context.optimizes);
  const Plan chosen = rewrite_bottom_up(plan, [&](const Plan& node) {
    const auto* shared = node.as<plan::Shared>();
    return shared && !kept.contains(shared->label) ? node.input() : node;
  });
  return kept.empty() ? chosen : prune_columns(chosen, context);
}

Plan filter_shared_subplans(const Plan& plan, RuleContext& context) {
  Plan result = plan;
  for (std::size_t depth = 0;; ++depth) {
    std::map<ColumnId, Demands> demands;
    collect_demands(result, Expr::boolean(true), 0, demands);
    std::erase_if(demands, [&](const auto& entry) { return entry.second.depth != depth; });
    if (demands.empty()) return result;
    result = rewrite_bottom_up(result, [&](const Plan& node) {
      const auto* shared = node.as<plan::Shared>();
      const auto own = shared ? demands.find(shared->label) : demands.end();
      return own == demands.end() ? node : with_demanded_filter(node, *shared, own->second.conditions);
    });
    result = push_filters(result, context);
  }
}

}  // namespace jaldi
