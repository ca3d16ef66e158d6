#pragma once

#include <string>

#include "engine/run_report.h"

namespace jaldi {

namespace proto {
class Dag;
}

/// The DAG in Graphviz's language, with the figures of `report` if there is one.
std::string to_dot(const proto::Dag& dag, const RunReport* report = nullptr);

}  // namespace jaldi
