#pragma once

#include "operators/window/window_rows.h"

namespace jaldi {

/// Any aggregate over each frame, by merging the states of its accumulators in the rows' order. A frame costs
/// the logarithm of its size, and equal neighbours are computed once. `arguments` are flat.
Column merge_frames(const AggregateCall& call, const RowRanges& frames, std::span<const Column> arguments,
                    std::size_t rows);

}  // namespace jaldi
