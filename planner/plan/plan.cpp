#include "planner/plan/plan.h"

#include "runtime/overloaded.h"

namespace jaldi {
namespace {

ColumnIds outputs_of(const Plan::Node& node, const std::vector<Plan>& inputs) {
  ColumnIds ids;
  const auto add = [&](const ColumnIds& more) { ids.insert(ids.end(), more.begin(), more.end()); };
  const auto add_ids = [&](const auto& definitions) {
    for (const auto& definition : definitions) ids.push_back(definition.id);
  };
  std::visit(Overloaded{
                 [&](const plan::Scan& scan) { add_ids(scan.columns); },
                 [&](const plan::Values& values) { add(values.columns); },
                 [&](const plan::UnionAll& all) { add(all.columns); },
                 [&](const plan::Script& script) { add(script.columns); },
                 [&](const plan::Shared& shared) { add(shared.columns); },
                 [&](const plan::Branches& /*branches*/) {
                   for (const Plan& input : inputs) add(input.outputs());
                 },
                 [&](const plan::Explode& explode) {
                   add(inputs[0].outputs());
                   add(explode.columns);
                   if (explode.position) ids.push_back(*explode.position);
                 },
                 [&](const plan::Window& window) {
                   add(inputs[0].outputs());
                   add_ids(window.functions);
                 },
                 [&](const plan::Project& project) {
                   add(inputs[0].outputs());
                   add_ids(project.columns);
                 },
                 [&](const plan::Expand& expand) {
                   add(inputs[0].outputs());
                   add(expand.columns);
                 },
                 [&](const plan::Join& join) {
                   add(inputs[0].outputs());
                   if (join.type == plan::JoinType::kMark) ids.push_back(join.mark);
                   if (plan::yields_right_columns(join.type)) add(inputs[1].outputs());
                 },
                 [&](const plan::Aggregate& aggregate) {
                   add_ids(aggregate.keys);
                   add_ids(aggregate.measures);
                 },
                 [&](const auto& /*keeps_columns*/) { add(inputs[0].outputs()); },
             },
             node);
  return ids;
}

}  // namespace

ColumnId ColumnTable::add(std::string name, Type type) {
  fields_.push_back({std::move(name), std::move(type)});
  return static_cast<ColumnId>(fields_.size() - 1);
}

struct Plan::Data {
  ColumnIds outputs;
  Node node;
  std::vector<Plan> inputs;
};

Plan::Plan(Node node, std::vector<Plan> inputs)
    : data_(
          std::make_shared<const Data>(Data{outputs_of(node, inputs), std::move(node), std::move(inputs)})) {}

const Plan::Node& Plan::node() const { return data_->node; }
const std::vector<Plan>& Plan::inputs() const { return data_->inputs; }
const ColumnIds& Plan::outputs() const { return data_->outputs; }
Plan Plan::with_inputs(std::vector<Plan> inputs) const { return Plan(node(), std::move(inputs)); }

}  // namespace jaldi
