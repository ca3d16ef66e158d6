#pragma once

#include <memory>
#include <string_view>

#include "runtime/io/file_system.h"

namespace jaldi {

/// Bytes that are read once, from first to last. The file that they come from must outlive it.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Returns fewer than `bytes` only at the end.
  virtual std::size_t read(char* out, std::size_t bytes) = 0;
};

std::unique_ptr<ByteSource> read_range(const InputFile& file, std::uint64_t begin, std::uint64_t end);

/// Whether the name ends as a compressed file's does. Throws kUnsupported if it is not one of .gz, .bz2, .zst
/// and .deflate.
bool is_compressed(std::string_view path);
std::unique_ptr<ByteSource> read_decompressed(const InputFile& file);

}  // namespace jaldi
