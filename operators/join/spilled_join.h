#pragma once

#include "operators/join/spilled_side.h"
#include "operators/pipeline/stage.h"

namespace jaldi {

/// Joins two spilled sides partition by partition, and builds on whichever is the smaller there if the join's
/// type allows it. A partition that does not fit in memory is split again, or if that does not help, as with
/// one huge key, taken a block at a time.
Round join_spilled_sides(const JoinSpec& spec, const SpilledSide& build, const SpilledSide& probe,
                         const VertexContext& vertex);

}  // namespace jaldi
