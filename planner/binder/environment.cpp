#include "planner/binder/environment.h"

#include <algorithm>
#include <unordered_set>

namespace jaldi::binding {

ColumnIds Relation::ids() const {
  ColumnIds result;
  for (const NamedColumn& column : columns) result.push_back(column.id);
  return result;
}

Plan StatementState::make(Plan::Node node, std::vector<Plan> inputs) {
  std::size_t height = 1;
  for (const Plan& input : inputs) height = std::max(height, heights_[input.identity()] + 1);
  kPlanHeightLimit.check(height);
  kPlanSizeLimit.check(++nodes_);
  Plan plan(std::move(node), std::move(inputs));
  heights_[plan.identity()] = height;
  return plan;
}

Plan StatementState::project(Plan input, std::vector<plan::Assignment> added) {
  return added.empty() ? input : make(plan::Project{std::move(added)}, {input});
}

Plan StatementState::distinct(Plan input, const ColumnIds& ids) {
  plan::Aggregate aggregate;
  std::unordered_set<ColumnId> seen;
  for (const ColumnId id : ids) {
    if (seen.insert(id).second) aggregate.keys.push_back({id, columns.reference(id)});
  }
  return make(std::move(aggregate), {std::move(input)});
}

ColumnId StatementState::column_for(const Expr& value, const std::string& name,
                                    std::vector<plan::Assignment>& added) {
  if (value.is_column()) return value.column_id();
  return added.emplace_back(columns.add(name, value.type()), value).id;
}

Environment Environment::top_level(StatementState& statement, const BindContext& context) {
  return {statement, context.functions, &context, context.database};
}

Environment Environment::inner(std::span<const ast::CommonTable> added) const {
  std::unordered_set<std::string_view> names;
  for (const ast::CommonTable& table : added) {
    if (names.insert(table.name.text).second) continue;
    throw Error(ErrorCode::kInvalid, "WITH defines '" + table.name.text + "' twice", table.name.span);
  }
  Environment level = *this;
  level.with = added;
  level.parent = this;
  return level;
}

void rename_columns(Relation& relation, std::span<const ast::Identifier> names) {
  if (names.size() > relation.columns.size()) {
    throw Error(
        ErrorCode::kInvalid,
        count_of(names.size(), "name") + " are given for " + count_of(relation.columns.size(), "column"),
        names[relation.columns.size()].span);
  }
  for (std::size_t i = 0; i < names.size(); ++i) relation.columns[i].name = names[i].text;
}

}  // namespace jaldi::binding
