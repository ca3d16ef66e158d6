#pragma once

#include "operators/formats/parquet/plain_decoder.h"

namespace jaldi {

/// Decodes a whole page that is DELTA_* or BYTE_STREAM_SPLIT, since those cannot be entered in the middle or
/// gain nothing from it. It has at most `most_values`. Throws Damage, also if the encoding does not suit the
/// type.
PlainDecoder expand_page(PageEncoding encoding, const ValueLayout& layout, const Buffer& bytes,
                         std::size_t most_values);

}  // namespace jaldi
