#pragma once

#include <string>

#include "engine/run_report.h"

namespace jaldi {

namespace proto {
class Dag;
}

/// The text of EXPLAIN, and with a `report` of EXPLAIN ANALYZE: each vertex after its producers.
std::string describe_dag(const proto::Dag& dag, const RunReport* report = nullptr);

}  // namespace jaldi
