#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace jaldi {

enum class Codec : std::uint8_t {
  kSnappy,
  kGzip,
  kZstd,
  kBrotli,
  kLz4,
  kHadoopLz4,  ///< LZ4 in Hadoop's frames, or bare, since writers have put both under one name.
};

/// Compressed bytes, and room of exactly the size that they should inflate to. Neither needs padding.
struct CompressedBlock {
  std::span<const std::uint8_t> input;
  std::span<std::uint8_t> output;
};

/// Inflates whole blocks, and keeps its working memory between calls. Not thread-safe.
class Decompressor {
 public:
  virtual ~Decompressor() = default;
  /// False if a block is damaged or does not fill its output. Several blocks at once may be faster.
  [[nodiscard]] virtual bool inflate(std::span<const CompressedBlock> blocks) = 0;
};

std::unique_ptr<Decompressor> make_decompressor(Codec codec);

}  // namespace jaldi
