#include "tools/api/binding.h"

#include <set>

#include "planner/dag_file/dag_source.h"
#include "planner/dag_file/dag_walk.h"
#include "tools/api/rows/cells.h"

namespace jaldi {
namespace {

using Positions = std::set<std::size_t>;

/// The columns among the first `count` keys of an order.
Positions leading_columns(const google::protobuf::RepeatedPtrField<proto::Sort::Key>& order,
                          std::size_t count) {
  Positions columns;
  for (const proto::Sort::Key& key : order | std::views::take(count)) {
    if (key.value().has_column()) columns.insert(key.value().column());
  }
  return columns;
}

bool keeps_keys_together(int index, const Positions& keys, const DagWalk& walk) {
  const auto& edge = walk.file().edge(index);
  if (edge.kind() == proto::BROADCAST) return true;
  if (edge.has_range()) return leading_columns(edge.sort(), edge.sort_size()) == keys;
  const auto is_key = [&](std::size_t column) { return keys.contains(column); };
  return !edge.key().empty() && std::ranges::all_of(walk.key_positions(index), is_key);
}

/// A reducer trusts that it meets each key once, with all its values.
void check_user_step(const api::detail::Recipe& recipe, const StepSite& site, const DagWalk& walk) {
  if (recipe.kind != api::detail::Recipe::Kind::kReducer) return;
  Positions keys;
  for (const std::string& name : recipe.keys) keys.insert(column_position(site.context.input, name));
  const proto::Step& before = walk.file().vertex(site.vertex).step(site.position - 1);
  const int edge = before.read().from_size() == 1 ? walk.find_edge(before.read().from(0), site.vertex) : -1;
  const auto& order = edge < 0 ? before.sort().key() : walk.file().edge(edge).sort();
  if (keys.empty() || leading_columns(order, keys.size()) != keys) {
    throw Error(ErrorCode::kInvalid, "a reducer needs its rows sorted by its keys", {},
                "put it right after the read of an edge whose sort begins with them");
  }
  if (walk.graph().vertex(site.vertex).tasks.fixed == 1) return;
  if (edge >= 0 && keeps_keys_together(edge, keys, walk)) return;
  throw Error(ErrorCode::kInvalid, "a reducer needs its rows partitioned by its keys", {},
              "scatter them by some of those, or give the vertex one task");
}

void place_partitioners(proto::DagFile& file, const DagWalk& walk, UserCode& code) {
  for (int edge = 0; edge < file.edge_size(); ++edge) {
    if (!file.edge(edge).has_partitioner()) continue;
    Schema keys;
    for (const std::uint32_t key : walk.key_positions(edge)) keys.push_back(walk.edge_schema(edge)[key]);
    code.place_partitioner(*file.mutable_edge(edge), std::move(keys));
  }
}

/// Such as "vertex 'sales', step 2 (filter): ".
std::string place_of(const FieldPath& path, const proto::DagFile& file) {
  if (path.empty() || path[0].index < 0) return "";
  const auto& [part, index] = path[0];
  if (part == "edge")
    return "the edge from '" + file.edge(index).from() + "' to '" + file.edge(index).to() + "': ";
  if (part == "group") return "group '" + file.group(index).name() + "': ";
  if (part != "vertex") return "";
  const std::string vertex = "vertex '" + file.vertex(index).name() + "'";
  if (path.size() < 2 || path[1].field != "step") return vertex + ": ";
  const proto::Step& step = file.vertex(index).step(path[1].index);
  const std::string name = step.has_custom() ? step.custom().name() : operator_name(step);
  return vertex + ", step " + std::to_string(path[1].index + 1) + " (" + name + "): ";
}

}  // namespace

BoundDag bind_dag(const api::Dag::Data& dag, BindFor purpose, Session& session, UserCode& code) {
  code.begin(dag.code);
  try {
    BoundDag bound{bind_dag_file(dag.file, session.functions(), session.resources(),
                                 {.paths_must_exist = purpose == BindFor::kRunning})};
    DagWalk walk(bound.file, session.functions(), session.resources());
    walk.run([&](const StepSite& site) {
      if (site.step.has_custom()) check_user_step(code.recipe_of(site.step.custom()), site, walk);
    });
    bound.result = walk.result();
    if (purpose == BindFor::kRunning) place_partitioners(bound.file, walk, code);
    return bound;
  } catch (const FieldError& error) {
    const bool names_its_vertex = std::string_view(error.what()).starts_with("vertex '");
    const std::string place = names_its_vertex ? "" : place_of(error.path(), dag.file);
    throw Error(error.code(), place + error.what(), {}, error.hint());
  }
}

}  // namespace jaldi
