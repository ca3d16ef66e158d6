#include "planner/compiler/dag_edges.h"

#include <set>

#include "planner/compiler/stream.h"

namespace jaldi {

DagEdges::DagEdges(proto::DagFile& dag) : dag_(dag) {
  for (const auto& edge : dag.edge()) consumers_[edge.from()][edge.to()] = edge.kind();
}

std::optional<proto::EdgeKind> DagEdges::kind(const std::string& from, const std::string& to) {
  const auto edge = consumers_[from].find(to);
  return edge == consumers_[from].end() ? std::nullopt : std::optional(edge->second);
}

bool DagEdges::leads_to(const std::string& start, const std::string& goal) {
  std::set<std::string> seen{start};
  for (std::vector<std::string> open{start}; !open.empty();) {
    const auto& next = consumers_[open.back()];
    open.pop_back();
    for (const auto& [consumer, kind] : next) {
      if (seen.insert(consumer).second) open.push_back(consumer);
    }
  }
  return seen.contains(goal);
}

void DagEdges::ensure(const std::string& from, const std::string& to, proto::EdgeKind kind) {
  if (!consumers_[from].emplace(to, kind).second) return;
  auto& edge = *dag_.add_edge();
  edge.set_from(from);
  edge.set_to(to);
  edge.set_kind(kind);
}

proto::DagFile::Vertex& DagEdges::add_vertex(const std::string& wanted) {
  UniqueNames names;
  for (const auto& vertex : dag_.vertex()) names.claim(vertex.name());
  auto& added = *dag_.add_vertex();
  added.set_name(names.claim(wanted));
  added.set_tasks(1);
  return added;
}

std::string DagEdges::relay_of(const std::string& from) {
  std::string& name = relays_[from];
  if (!name.empty()) return name;
  auto& relay = add_vertex(from + "_keys");
  name = relay.name();
  relay.add_step()->mutable_read()->add_from(from);
  ensure(from, name, proto::SCATTER_GATHER);
  return name;
}

}  // namespace jaldi
