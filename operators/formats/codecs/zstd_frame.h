#pragma once

#include <optional>

#include "operators/formats/codecs/decompressor.h"

namespace jaldi::zstd_frame {

/// Inflates what columnar files hold: one frame, with no dictionary and no checksum. On columns of numbers,
/// whose sequences are short and erratic, that takes far fewer mispredicted branches than the library does.
/// Returns the number of bytes written; nothing for any other input, sound or not, which the library can then
/// judge.
std::optional<std::size_t> inflate(CompressedBlock block);

}  // namespace jaldi::zstd_frame
