#pragma once

#include "operators/formats/orc/orc_tail.h"

namespace jaldi {

/// The index entries of a stripe whose Bloom filters hold none of `values`, which have the column's type.
/// None if the writer or the type is one whose filters cannot be trusted.
std::vector<SplitRows> orc_rows_without(const OrcTail& tail, std::size_t stripe, const orc::Type& column,
                                        std::span<const Value> values);

}  // namespace jaldi
