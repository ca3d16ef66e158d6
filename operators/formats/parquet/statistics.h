#pragma once

#include "operators/formats/format.h"
#include "operators/formats/parquet/file_description.h"

namespace jaldi {

/// What the footer says of a column that has a layout, as far as it holds for the declared type too.
ColumnStatistics statistics_of(const FileColumn& column, const Type& declared, const ChunkMetadata& chunk,
                               std::uint64_t rows);

}  // namespace jaldi
