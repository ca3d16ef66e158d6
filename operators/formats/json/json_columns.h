#pragma once

#include "operators/formats/json/json_rules.h"
#include "operators/functions/json/json_index.h"

namespace jaldi {

/// Makes a column of the JSON values at `fields` of the block, which a scanner has checked. Throws kData,
/// naming the line and the column, for a value that the rules do not let into it.
Column json_column(const TextBlocks& blocks, const JsonIndex& index, TextRanges fields, const Field& column,
                   const JsonRules& rules);

}  // namespace jaldi
