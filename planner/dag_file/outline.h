#pragma once

#include <vector>

#include "engine/dag.pb.h"
#include "engine/dag_graph.h"
#include "planner/dag_file/dag_file.pb.h"

namespace jaldi {

/// The engine's DAG for a file, without processors, keys and payloads. An edge from a group is one for each
/// member: the first keeps the edge's position, and the others come after all of the file's edges.
struct Outline {
  /// Checks groups, vertices and edges. Its errors are FieldErrors.
  explicit Outline(const proto::DagFile& file);

  /// For each of the DAG's edges, the position of the file's.
  std::vector<int> written_edges;
  proto::Dag dag;
  DagGraph graph;
};

}  // namespace jaldi
