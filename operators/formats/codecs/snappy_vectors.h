#pragma once

#include "operators/formats/codecs/snappy_elements.h"

namespace jaldi::snappy_stream {

/// Inflates all of a lane but its last few elements. False for damage.
using VectorInflater = bool (*)(Lane& lane);

/// Null unless the processor can permute 64 bytes at once.
VectorInflater vector_inflater();

}  // namespace jaldi::snappy_stream
