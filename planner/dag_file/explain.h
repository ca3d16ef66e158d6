#pragma once

#include <string>

#include "planner/dag_file/dag_file.h"

namespace jaldi {

enum class PlanFormat {
  kText,  ///< As EXPLAIN prints it.
  kDag,   ///< A DAG file.
  kJson,  ///< A DAG file in JSON.
  kDot,   ///< For Graphviz.
};

std::string render_plan(const proto::DagFile& bound, PlanFormat format, const FunctionRegistry& functions,
                        const Resources& resources);

}  // namespace jaldi
