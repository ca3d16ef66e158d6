#pragma once

#include "operators/formats/orc/orc_stripe.h"

namespace jaldi {

/// The index entries of a split whose Bloom filters hold none of `values`, which have the column's type.
/// None if the writer or the type is one whose filters cannot be trusted.
std::vector<SplitRows> orc_rows_without(const OrcStripe& stripe, const OrcSplit& split, OrcColumnId column,
                                        std::span<const Value> values);

}  // namespace jaldi
