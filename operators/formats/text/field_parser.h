#pragma once

#include "operators/formats/text/text_blocks.h"
#include "operators/formats/text/text_options.h"

namespace jaldi {

/// Reads `fields` of `block` as LazySimpleSerDe does: what does not parse is NULL. Strings may point into the
/// block. `level` is that of the separator which a nested value would use: 1 for a row's own fields.
Column parse_fields(const Buffer& block, TextRanges fields, const Type& type, const TextOptions& options,
                    std::size_t level = 1);

}  // namespace jaldi
