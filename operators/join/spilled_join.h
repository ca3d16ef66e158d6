#pragma once

#include "operators/join/spilled_side.h"
#include "operators/pipeline/stage.h"

namespace jaldi {

/// Joins two spilled sides partition by partition. A build partition that does not fit in memory is taken
/// a block at a time, and its probe rows are read once for each block.
Round join_spilled_sides(const JoinSpec& spec, const SpilledSide& build, const SpilledSide& probe,
                         const Resources& resources);

}  // namespace jaldi
