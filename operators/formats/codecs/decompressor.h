#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace jaldi {

enum class Codec : std::uint8_t {
  kSnappy,
  kGzip,
  kDeflate,  ///< Without a header or a checksum.
  kLzo,
  kZstd,
  kBrotli,
  kLz4,
  kHadoopLz4,  ///< LZ4 in Hadoop's frames, or bare, since writers have put both under one name.
};

/// Compressed bytes, and room for what they inflate to. Neither needs padding.
struct CompressedBlock {
  std::span<const std::uint8_t> input;
  std::span<std::uint8_t> output;
};

/// Inflates whole blocks, and keeps its working memory between calls. Not thread-safe.
class Decompressor {
 public:
  virtual ~Decompressor() = default;
  /// Cuts each output to what it was given. False if a block is damaged or overflows.
  [[nodiscard]] virtual bool inflate_within(std::span<CompressedBlock> blocks) = 0;
  /// False also if a block does not fill its output.
  [[nodiscard]] bool inflate(std::span<const CompressedBlock> blocks);
  /// Up to so many blocks are inflated faster together than one by one.
  [[nodiscard]] virtual std::size_t blocks_at_once() const { return 1; }
};

std::unique_ptr<Decompressor> make_decompressor(Codec codec);

}  // namespace jaldi
