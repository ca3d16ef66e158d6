#pragma once

#include <string>
#include <vector>

#include "planner/dag_file/dag_walk.h"

namespace jaldi {

/// What a bound step does, for EXPLAIN and drawings: a line, and for a scan one more for each kind of filter.
std::vector<std::string> describe_step(const StepSite& site, const DagWalk& walk);

/// Whether `consumer` uses the rows of `producer` for nothing but to skip some of those that it scans.
bool feeds_only_key_filters(const std::string& producer, const proto::DagFile::Vertex& consumer);

/// Such as "by a, b, sorted by c"; empty for an edge with neither keys nor an order.
std::string describe_routing(int edge, const DagWalk& walk);

}  // namespace jaldi
