#pragma once

#include "runtime/columns/batch.h"

namespace jaldi {

/// A batch as LZ4-compressed bytes that describe themselves and carry a checksum.
Buffer encode_page(const Batch& batch);

/// Throws kData if the bytes are damaged. The columns are flat, and may be narrow.
Batch decode_page(const Buffer& page);

}  // namespace jaldi
