#pragma once

#include <deque>
#include <vector>

#include "engine/dag_graph.h"
#include "engine/edges/edge_run.h"

namespace jaldi {

/// Frees the pages of persisted edges. A region is a set of vertices that pipelined edges join; its inputs
/// are kept until it is done and its outputs have been read, so that one failure or one lost page reruns
/// nothing further upstream. It is guarded by the run's lock.
class Retention {
 public:
  Retention(const DagGraph& graph, std::deque<EdgeRun>& edges);

  void on_vertex_done(std::size_t vertex);
  /// A vertex that was done will run again.
  void on_vertex_undone(std::size_t vertex);

 private:
  struct Region {
    std::vector<EdgeRun*> inputs;
    std::size_t holds = 0;
  };

  /// The regions whose inputs are kept until the vertex is done.
  [[nodiscard]] std::vector<std::size_t> held_by(std::size_t vertex) const;

  const DagGraph& graph_;
  std::deque<EdgeRun>& edges_;
  // Both are empty if no edge is persisted.
  std::vector<std::size_t> region_of_;
  std::vector<Region> regions_;
};

}  // namespace jaldi
