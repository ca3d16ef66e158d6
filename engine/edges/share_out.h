#pragma once

#include "engine/edges/edge_run.h"

namespace jaldi {

/// Chooses the layout of a vertex whose SCATTER_GATHER inputs have all ended, and deals the rows of their hot
/// keys out to several tasks where the edges allow it. With `pinned_tasks`, those are the partitions.
TaskLayout share_out(std::span<EdgeRun* const> shuffles, std::size_t pinned_tasks, const TaskSizer& sizer);

}  // namespace jaldi
