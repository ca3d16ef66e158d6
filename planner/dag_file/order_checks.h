#pragma once

#include "planner/dag_file/dag_walk.h"

namespace jaldi {

/// Refuses a merge join with a side that is known to come in no order, or in another than that of its keys.
/// What depends on the data is left to the join itself. The file must be bound.
void check_orders(DagWalk& walk);

}  // namespace jaldi
