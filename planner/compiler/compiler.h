#pragma once

#include "planner/dag_file/dag_file.pb.h"
#include "planner/plan/plan.h"
#include "runtime/resources.h"

namespace jaldi {

class FunctionRegistry;

/// Optimises the query and compiles it to a DAG whose expressions are all typed trees. It ends in a Result
/// step, or in a Write step if the query has a target. It lists folders and reads footers or samples.
proto::DagFile compile_query(BoundQuery query, const FunctionRegistry& functions, const Resources& resources);

}  // namespace jaldi
