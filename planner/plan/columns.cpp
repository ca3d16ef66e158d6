#include "planner/plan/columns.h"

#include <algorithm>

#include "runtime/overloaded.h"

namespace jaldi {
namespace {

// These two take a node that is const, to read it, or not, to change it.

template <typename Node, typename Visit>
void for_each_expression(Node& node, Visit visit) {
  const auto visit_rows = [&](auto& rows) {
    for (auto& row : rows) std::ranges::for_each(row, visit);
  };
  if (auto* values = std::get_if<plan::Values>(&node)) {
    visit_rows(values->rows);
  } else if (auto* filter = std::get_if<plan::Filter>(&node)) {
    visit(filter->condition);
  } else if (auto* project = std::get_if<plan::Project>(&node)) {
    for (auto& column : project->columns) visit(column.value);
  } else if (auto* expand = std::get_if<plan::Expand>(&node)) {
    visit_rows(expand->projections);
  } else if (auto* explode = std::get_if<plan::Explode>(&node)) {
    visit(explode->list);
  } else if (auto* window = std::get_if<plan::Window>(&node)) {
    std::ranges::for_each(window->partition_by, visit);
    for (auto& key : window->order_by) visit(key.value);
    for (auto& function : window->functions) std::ranges::for_each(function.window.call.arguments, visit);
  } else if (auto* join = std::get_if<plan::Join>(&node)) {
    visit(join->condition);
    if (join->in_comparison) visit(join->in_comparison);
  } else if (auto* aggregate = std::get_if<plan::Aggregate>(&node)) {
    for (auto& key : aggregate->keys) visit(key.value);
    for (auto& measure : aggregate->measures) std::ranges::for_each(measure.call.arguments, visit);
  }
}

template <typename Node, typename Visit>
void for_each_id_read(Node& node, Visit visit) {
  if (auto* sort = std::get_if<plan::Sort>(&node)) {
    for (auto& key : sort->keys) visit(key.column);
  } else if (auto* distribute = std::get_if<plan::Distribute>(&node)) {
    std::ranges::for_each(distribute->keys, visit);
    for (auto& key : distribute->order) visit(key.column);
  } else if (auto* shared = std::get_if<plan::Shared>(&node)) {
    std::ranges::for_each(shared->columns, visit);
  } else if (auto* script = std::get_if<plan::Script>(&node)) {
    std::ranges::for_each(script->sent, visit);
  } else if (auto* all = std::get_if<plan::UnionAll>(&node)) {
    for (auto& ids : all->input_columns) std::ranges::for_each(ids, visit);
  }
}

void for_each_id_defined(Plan::Node& node, const std::function<void(ColumnId&)>& visit) {
  const auto visit_all = [&](auto& definitions) {
    for (auto& definition : definitions) visit(definition.id);
  };
  std::visit(Overloaded{
                 [&](plan::Scan& scan) { visit_all(scan.columns); },
                 [&](plan::Project& project) { visit_all(project.columns); },
                 [&](plan::Window& window) { visit_all(window.functions); },
                 [&](plan::Values& values) { std::ranges::for_each(values.columns, visit); },
                 [&](plan::Expand& expand) { std::ranges::for_each(expand.columns, visit); },
                 [&](plan::Script& script) { std::ranges::for_each(script.columns, visit); },
                 [&](plan::UnionAll& all) { std::ranges::for_each(all.columns, visit); },
                 [&](plan::Explode& explode) {
                   std::ranges::for_each(explode.columns, visit);
                   if (explode.position) visit(*explode.position);
                 },
                 [&](plan::Join& join) {
                   if (join.type == plan::JoinType::kMark) visit(join.mark);
                 },
                 [&](plan::Aggregate& aggregate) {
                   visit_all(aggregate.keys);
                   visit_all(aggregate.measures);
                 },
                 [](auto& /*defines_none*/) {},
             },
             node);
}

}  // namespace

void add_columns(const Expr& expr, ColumnSet& columns) {
  for_each_column(expr, [&](const Expr& column) { columns.insert(column.column_id()); });
}

ColumnSet columns_of(const Expr& expr) {
  ColumnSet columns;
  add_columns(expr, columns);
  return columns;
}

ColumnSet output_set(const Plan& plan) { return {plan.outputs().begin(), plan.outputs().end()}; }

bool yields(const Plan& plan, ColumnId column) {
  return std::ranges::find(plan.outputs(), column) != plan.outputs().end();
}

bool names_any(const Expr& expr, const ColumnSet& columns) {
  return std::ranges::any_of(columns_of(expr), [&](ColumnId id) { return columns.contains(id); });
}

bool names_only(const Expr& expr, const ColumnSet& columns) {
  return std::ranges::all_of(columns_of(expr), [&](ColumnId id) { return columns.contains(id); });
}

ColumnSet used_columns(const Plan::Node& node) {
  ColumnSet used;
  for_each_expression(node, [&](const Expr& expr) { add_columns(expr, used); });
  for_each_id_read(node, [&](ColumnId id) { used.insert(id); });
  return used;
}

ColumnSet used_columns(const Plan& plan) {
  ColumnSet used = used_columns(plan.node());
  for (const Plan& input : plan.inputs()) used.merge(used_columns(input));
  return used;
}

bool names_any(const Plan::Node& node, const ColumnSet& columns) {
  return std::ranges::any_of(used_columns(node), [&](ColumnId id) { return columns.contains(id); });
}

bool plan_names_any(const Plan& plan, const ColumnSet& columns) {
  return names_any(plan.node(), columns) || std::ranges::any_of(plan.inputs(), [&](const Plan& input) {
           return plan_names_any(input, columns);
         });
}

bool is_deterministic(const Plan::Node& node) {
  bool deterministic = !std::holds_alternative<plan::Script>(node);
  for_each_expression(node,
                      [&](const Expr& expr) { deterministic = deterministic && expr.is_deterministic(); });
  return deterministic;
}

bool is_deterministic(const Plan& plan) {
  return is_deterministic(plan.node()) &&
         std::ranges::all_of(plan.inputs(), [](const Plan& input) { return is_deterministic(input); });
}

Plan::Node map_expressions(Plan::Node node, const std::function<Expr(const Expr&)>& change) {
  for_each_expression(node, [&](Expr& expr) { expr = change(expr); });
  return node;
}

Expr rename_columns(const Expr& expr, const ColumnMap& renamed) {
  return replace_columns(expr, [&](const Expr& column) {
    const auto found = renamed.find(column.column_id());
    return found == renamed.end() ? column : Expr::column(found->second, column.type());
  });
}

Plan::Node rename_columns(Plan::Node node, const ColumnMap& renamed) {
  const auto rename = [&](ColumnId& id) {
    if (const auto found = renamed.find(id); found != renamed.end()) id = found->second;
  };
  for_each_expression(node, [&](Expr& expr) { expr = rename_columns(expr, renamed); });
  for_each_id_read(node, rename);
  for_each_id_defined(node, rename);
  return node;
}

Plan copy_with_new_columns(const Plan& plan, ColumnTable& columns, ColumnMap& renamed) {
  std::vector<Plan> inputs;
  for (const Plan& input : plan.inputs()) inputs.push_back(copy_with_new_columns(input, columns, renamed));
  Plan::Node node = plan.node();
  for_each_id_defined(node, [&](ColumnId& id) {
    if (!renamed.contains(id)) renamed[id] = columns.add(columns.name(id), columns.type(id));
  });
  return Plan(rename_columns(std::move(node), renamed), std::move(inputs));
}

Expr inline_assignments(const Expr& expr, const std::vector<plan::Assignment>& assignments) {
  return replace_columns(expr, [&](const Expr& column) {
    const auto found = std::ranges::find(assignments, column.column_id(), &plan::Assignment::id);
    return found == assignments.end() ? column : found->value;
  });
}

}  // namespace jaldi
