#include "planner/binder/environment.h"

#include <algorithm>

#include "planner/plan/columns.h"
#include "planner/sql/parser.h"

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

Relation StatementState::shared(const void* source, std::size_t required_uses,
                                const std::function<Relation()>& bind) {
  const ColumnId first_own = columns.size();
  Relation relation = bind();
  const ColumnSet used = used_columns(relation.plan);
  if (!used.empty() && *used.begin() < first_own) return relation;
  const auto [label, is_new] = labels_.try_emplace(source);
  if (is_new) label->second = columns.add("shared", TypeKind::kVoid);
  relation.plan = make(plan::Shared{label->second, relation.plan.outputs(), required_uses}, {relation.plan});
  return relation;
}

const ast::Query& StatementState::view_query(const Table& view) {
  ast::QueryPointer& query = views_[view.full_name()];
  if (!query) query = parse_query(*view.view_text);
  return *query;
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
  level.defining = nullptr;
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
  std::unordered_set<std::string> taken;
  for (std::size_t i = 0; i < relation.columns.size(); ++i) {
    NamedColumn& column = relation.columns[i];
    const bool gives_way = i >= names.size() && (column.is_implied || !names.empty());
    if (i < names.size()) column.name = names[i].text;
    if (!taken.insert(column.name).second && gives_way) column.name = "_col" + std::to_string(i);
    column.is_implied = false;
  }
}

}  // namespace jaldi::binding
