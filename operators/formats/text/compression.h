#pragma once

#include "operators/formats/format.h"
#include "operators/formats/text/byte_source.h"

// Hadoop's codecs for whole text files, which a file's suffix names.

namespace jaldi {

/// Throws kUnsupported for the suffix of a codec or archive that cannot be read.
bool is_compressed(std::string_view path);
std::unique_ptr<ByteSource> read_decompressed(const InputFile& file);

/// The suffix of the codec that the properties ask for, or "". Throws kUnsupported for an unknown codec.
std::string compression_suffix(const FormatProperties& properties);
/// Compresses what is written to it, if the properties ask for that.
std::unique_ptr<OutputFile> write_compressed(std::unique_ptr<OutputFile> file,
                                             const FormatProperties& properties);

}  // namespace jaldi
