#pragma once

#include <string>
#include <vector>

#include "engine/dag_graph.h"
#include "engine/run_report.h"

// The wording that drawings and EXPLAIN share.

namespace jaldi {

/// Such as "4 tasks". With a `report`, the tasks that did run.
std::string describe_tasks(const TaskCount& count, const VertexReport* report);

/// A line of rows and times, then one for each counter.
std::vector<std::string> describe_figures(const VertexReport& report);
std::string describe_figures(const EdgeReport& report);

std::string format_duration(std::chrono::nanoseconds duration);

}  // namespace jaldi
