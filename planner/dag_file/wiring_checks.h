#pragma once

#include "planner/dag_file/dag_walk.h"

namespace jaldi {

/// Checks that each vertex runs from a source to a sink or an edge, and that its steps and edges fit each
/// other. It needs nothing bound. Throws FieldError.
void check_wiring(const DagWalk& walk);

}  // namespace jaldi
