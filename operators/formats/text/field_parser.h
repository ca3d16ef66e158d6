#pragma once

#include <span>

#include "operators/formats/text/line_reader.h"

namespace jaldi {

/// Reads `fields` of `block` as LazySimpleSerDe does: what does not parse is NULL. Strings may point into the
/// block. `level` is that of the separator which a nested value would use: 1 for a row's own fields.
Column parse_fields(const Buffer& block, std::span<const TextRange> fields, const Type& type,
                    const TextOptions& options, std::size_t level = 1);

}  // namespace jaldi
