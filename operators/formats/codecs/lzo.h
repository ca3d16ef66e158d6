#pragma once

#include "operators/formats/codecs/decompressor.h"

namespace jaldi {

/// Inflates a block of LZO1X. Returns the number of bytes written, or a negative one for damage.
std::ptrdiff_t inflate_lzo(CompressedBlock block);

}  // namespace jaldi
