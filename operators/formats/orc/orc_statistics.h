#pragma once

#include "operators/formats/orc/orc_stripe.h"

namespace jaldi {

/// What a ColumnStatistics message promises about `rows` rows of a column of type `stored`.
ColumnStatistics convert_statistics(const OrcTail& tail, std::string_view message, std::uint64_t rows,
                                    const Type& stored);

/// One for each of the split's index entries; none if the column has no index.
std::vector<Zone> orc_zones(const OrcStripe& stripe, const OrcSplit& split, OrcColumnId column);

/// What holds of all the zones together.
ColumnStatistics merge_zones(std::span<const Zone> zones);

}  // namespace jaldi
