#include "engine/scheduler/retention.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

namespace jaldi {

Retention::Retention(const DagGraph& graph, std::deque<EdgeRun>& edges) : graph_(graph), edges_(edges) {
  if (std::ranges::none_of(edges, &EdgeRun::is_persisted)) return;
  const std::size_t vertices = graph.order().size();
  boost::disjoint_sets_with_storage<> sets(vertices);
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    if (!edges[edge].is_persisted()) sets.union_set(graph.edge(edge).from, graph.edge(edge).to);
  }
  for (std::size_t vertex = 0; vertex < vertices; ++vertex) region_of_.push_back(sets.find_set(vertex));
  regions_.resize(vertices);
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    if (edges[edge].is_persisted()) regions_[region_of_[graph.edge(edge).to]].inputs.push_back(&edges[edge]);
  }
  for (std::size_t vertex = 0; vertex < vertices; ++vertex) on_vertex_undone(vertex);
}

std::vector<std::size_t> Retention::held_by(std::size_t vertex) const {
  if (regions_.empty()) return {};
  std::vector<std::size_t> held{region_of_[vertex]};
  for (const std::size_t edge : graph_.vertex(vertex).inputs) {
    if (edges_[edge].is_persisted()) held.push_back(region_of_[graph_.edge(edge).from]);
  }
  return held;
}

void Retention::on_vertex_done(std::size_t vertex) {
  for (const std::size_t region : held_by(vertex)) {
    if (--regions_[region].holds == 0) std::ranges::for_each(regions_[region].inputs, &EdgeRun::free_pages);
  }
}

void Retention::on_vertex_undone(std::size_t vertex) {
  for (const std::size_t region : held_by(vertex)) ++regions_[region].holds;
}

}  // namespace jaldi
