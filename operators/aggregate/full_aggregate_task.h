#pragma once

#include "operators/aggregate/aggregation.h"
#include "operators/pipeline/stage.h"

namespace jaldi {

/// A task that takes in all its rows or states, as `input` says, and then yields each group's results once.
std::unique_ptr<StageTask> make_full_aggregate_task(const Aggregation& aggregation, Content input,
                                                    const VertexContext& vertex);

}  // namespace jaldi
