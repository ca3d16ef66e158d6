#pragma once

#include "operators/formats/codecs/decompressor.h"

namespace jaldi {

/// It leaves to `fallback` the blocks that come with too few others, are damaged, or are mostly matches.
std::unique_ptr<Decompressor> make_deflate_decompressor(std::unique_ptr<Decompressor> fallback);

}  // namespace jaldi
