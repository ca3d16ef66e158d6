#pragma once

#include <atomic>

#include "operators/aggregate/aggregation.h"
#include "operators/pipeline/stage.h"

namespace jaldi {

/// A task that takes in all its rows or states, as `input` says, and then yields each group's results once.
/// Hashing gives a vertex's tasks about equally many groups, so each tells the next in `groups_in_last_task`.
std::unique_ptr<StageTask> make_full_aggregate_task(const Aggregation& aggregation, Content input,
                                                    const VertexContext& vertex,
                                                    std::atomic<std::size_t>& groups_in_last_task);

}  // namespace jaldi
