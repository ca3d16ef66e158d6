#pragma once

#include "operators/formats/orc/orc_tail.h"

namespace jaldi {

/// What the statistics of a stripe of `rows` rows promise about a column of type `stored` that is read as
/// `declared`.
ColumnStatistics convert_statistics(const OrcTail& tail, const orc::ColumnStatistics& statistics,
                                    std::uint64_t rows, const Type& stored);

}  // namespace jaldi
