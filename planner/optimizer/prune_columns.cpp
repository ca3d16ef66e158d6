#include <map>
#include <utility>

#include "planner/optimizer/rules.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

// For nodes whose columns are positions in rows or in their inputs' lists.
template <typename Row>
void prune_positions(ColumnIds& columns, std::vector<Row>& rows, const ColumnSet& needed) {
  for (Row& row : rows) {
    Row kept;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (needed.contains(columns[i])) kept.push_back(row[i]);
    }
    row = std::move(kept);
  }
  std::erase_if(columns, [&](ColumnId id) { return !needed.contains(id); });
}

// For each label, the positions of the columns that some consumer reads.
struct SharedNeeds {
  std::map<ColumnId, std::set<std::size_t>> positions;
  bool has_grown = false;

  void narrow(plan::Shared& shared, const ColumnSet& needed) {
    std::set<std::size_t>& wanted = positions[shared.label];
    ColumnIds kept;
    for (std::size_t i = 0; i < shared.columns.size(); ++i) {
      if (needed.contains(shared.columns[i]) && wanted.insert(i).second) has_grown = true;
      if (wanted.contains(i)) kept.push_back(shared.columns[i]);
    }
    shared.columns = std::move(kept);
  }
};

Plan prune(const Plan& plan, const ColumnSet& needed, SharedNeeds& needs) {
  const auto is_unused = [&](const auto& definition) { return !needed.contains(definition.id); };
  Plan::Node node = plan.node();
  if (auto* scan = std::get_if<plan::Scan>(&node)) {
    std::erase_if(scan->columns, is_unused);
  } else if (auto* values = std::get_if<plan::Values>(&node)) {
    prune_positions(values->columns, values->rows, needed);
  } else if (auto* expand = std::get_if<plan::Expand>(&node)) {
    prune_positions(expand->columns, expand->projections, needed);
  } else if (auto* all = std::get_if<plan::UnionAll>(&node)) {
    prune_positions(all->columns, all->input_columns, needed);
  } else if (auto* shared = std::get_if<plan::Shared>(&node)) {
    needs.narrow(*shared, needed);
  } else if (auto* aggregate = std::get_if<plan::Aggregate>(&node)) {
    std::erase_if(aggregate->measures, is_unused);
    if (aggregate->keys.empty() && aggregate->measures.empty()) return Plan(plan::Values{.rows = {{}}});
  } else if (auto* window = std::get_if<plan::Window>(&node)) {
    std::erase_if(window->functions, is_unused);
    if (window->functions.empty()) return prune(plan.input(), needed, needs);
  } else if (auto* project = std::get_if<plan::Project>(&node)) {
    std::erase_if(project->columns, is_unused);
    if (project->columns.empty()) return prune(plan.input(), needed, needs);
  } else if (const auto* join = std::get_if<plan::Join>(&node)) {
    if (join->type == plan::JoinType::kMark && !needed.contains(join->mark))
      return prune(plan.input(0), needed, needs);
  }

  ColumnSet used = used_columns(node);
  if (const auto* join = plan.as<plan::Join>(); join && join->lateral)
    used.merge(used_columns(plan.input(1)));
  const bool passes_columns = !plan.as<plan::Aggregate>() && !plan.as<plan::UnionAll>();
  std::vector<Plan> inputs;
  for (const Plan& input : plan.inputs()) {
    ColumnSet from_input;
    for (const ColumnId id : input.outputs()) {
      if (used.contains(id) || (passes_columns && needed.contains(id))) from_input.insert(id);
    }
    inputs.push_back(prune(input, from_input, needs));
  }
  return Plan(std::move(node), std::move(inputs));
}

}  // namespace

Plan prune_columns(const Plan& plan, RuleContext& context) {
  SharedNeeds needs;
  while (true) {
    Plan pruned = prune(plan, {context.outputs.begin(), context.outputs.end()}, needs);
    if (!std::exchange(needs.has_grown, false)) return pruned;
  }
}

}  // namespace jaldi
