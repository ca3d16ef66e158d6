#pragma once

#include "planner/dag_file/dag_walk.h"

namespace jaldi {

/// Tells the engine, on the lowered edges into a vertex, what the vertex's steps allow for a hot key.
void add_hot_key_rules(const DagWalk& walk, int vertex, const Settings& settings, proto::Dag& lowered);

}  // namespace jaldi
