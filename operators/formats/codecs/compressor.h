#pragma once

#include <string_view>

#include "operators/formats/codecs/decompressor.h"

namespace jaldi {

/// Compresses whole blocks, and keeps its working memory between calls. Not thread-safe.
class Compressor {
 public:
  virtual ~Compressor() = default;
  /// The most that a block of that size can become.
  [[nodiscard]] virtual std::size_t bound(std::size_t bytes) const = 0;
  /// `out` has room for the bound. Returns how much of it was used.
  virtual std::size_t compress(std::string_view block, char* out) = 0;
};

/// Snappy and LZ4 have no levels.
std::unique_ptr<Compressor> make_compressor(Codec codec, int level = 0);

/// Puts each block in Hadoop's frame: its size, then its compressed size.
std::unique_ptr<Compressor> in_hadoop_frames(std::unique_ptr<Compressor> compressor);

}  // namespace jaldi
