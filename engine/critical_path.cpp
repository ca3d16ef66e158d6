#include "engine/critical_path.h"

#include <algorithm>
#include <tuple>

namespace jaldi {
namespace {

using Time = std::chrono::nanoseconds;

/// A vertex together with all that feeds it.
struct Branch {
  bool has_run = false;
  Time start{};
  Time end{};
  /// Its busy time, but no more than passed.
  Time work{};
};

/// The position, among `rivals`, of the vertex whose branch is charged most.
std::optional<std::size_t> find_slowest(const std::vector<std::size_t>& rivals,
                                        const std::vector<Branch>& branches) {
  std::vector<std::size_t> latest_first;
  for (std::size_t position = 0; position < rivals.size(); ++position) {
    if (branches[rivals[position]].has_run) latest_first.push_back(position);
  }
  std::ranges::stable_sort(latest_first, std::greater(),
                           [&](std::size_t position) { return branches[rivals[position]].end; });
  std::optional<std::size_t> slowest;
  Time highest = Time::min();
  Time charged_from = Time::max();
  for (const std::size_t position : latest_first) {
    const Branch& branch = branches[rivals[position]];
    const Time until = std::min(branch.end, charged_from);
    const Time charge = std::clamp(until - branch.start, Time(0), branch.work);
    charged_from = until - charge;
    if (charge > highest) std::tie(highest, slowest) = std::pair(charge, position);
  }
  return slowest;
}

std::vector<std::size_t> producers_of(const DagGraph& graph, std::size_t vertex) {
  std::vector<std::size_t> producers;
  for (const std::size_t edge : graph.vertex(vertex).inputs) producers.push_back(graph.edge(edge).from);
  return producers;
}

std::vector<Branch> measure_branches(const DagGraph& graph, const RunReport& report) {
  std::vector<Branch> branches(graph.order().size());
  for (const std::size_t vertex : graph.order()) {
    const VertexReport& own = report.vertices.at(vertex);
    if (own.tasks == 0) continue;
    Branch branch{true, own.start, own.end, own.busy_time};
    for (const std::size_t producer : producers_of(graph, vertex)) {
      if (!branches[producer].has_run) continue;
      branch.start = std::min(branch.start, branches[producer].start);
      branch.work += branches[producer].work;
    }
    branch.work = std::clamp(branch.end - branch.start, Time(0), branch.work);
    branches[vertex] = branch;
  }
  return branches;
}

}  // namespace

CriticalPath find_critical_path(const DagGraph& graph, const RunReport& report) {
  const std::vector<Branch> branches = measure_branches(graph, report);
  std::vector<std::size_t> rivals = graph.order();
  std::erase_if(rivals, [&](std::size_t vertex) { return !graph.vertex(vertex).outputs.empty(); });
  CriticalPath path;
  while (const auto slowest = find_slowest(rivals, branches)) {
    if (!path.vertices.empty()) path.edges.push_back(graph.vertex(path.vertices.back()).inputs[*slowest]);
    path.vertices.push_back(rivals[*slowest]);
    rivals = producers_of(graph, path.vertices.back());
  }
  std::ranges::reverse(path.vertices);
  std::ranges::reverse(path.edges);
  return path;
}

}  // namespace jaldi
