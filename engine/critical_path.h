#pragma once

#include <vector>

#include "engine/dag_graph.h"
#include "engine/run_report.h"

namespace jaldi {

struct CriticalPath {
  /// Producers first. Empty if nothing ran.
  std::vector<std::size_t> vertices;
  /// The edges between them.
  std::vector<std::size_t> edges;
};

/// The chain of vertices that held the run up longest.
///
/// Adding up wall times would not find it, since a vertex starts when it is first read and its time holds
/// that of its inputs. Nor would following the input that ended last: a join reads a slow build side before a
/// quick probe side even starts. So a vertex's time is dealt out among its inputs, backwards from its end. An
/// input is charged what is left of the time in which it, or a vertex that feeds it, ran; but no more than
/// they were busy, as the rest was spent waiting for the consumer. The path follows the highest charges, from
/// among the sinks.
CriticalPath find_critical_path(const DagGraph& graph, const RunReport& report);

}  // namespace jaldi
