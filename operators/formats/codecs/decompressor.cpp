#include "operators/formats/codecs/decompressor.h"

#include <brotli/decode.h>
#include <libdeflate.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <new>

#include "operators/formats/codecs/snappy.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

class BlockByBlock : public Decompressor {
 public:
  bool inflate(std::span<const CompressedBlock> blocks) final {
    return std::ranges::all_of(blocks, [&](const CompressedBlock& block) { return inflate_block(block); });
  }

 private:
  virtual bool inflate_block(CompressedBlock block) = 0;
};

template <typename Context>
Context* allocated(Context* context) {
  if (context == nullptr) throw std::bad_alloc();
  return context;
}

class Gzip final : public BlockByBlock {
  bool inflate_block(CompressedBlock block) override {
    while (!block.input.empty()) {  // A block may hold several members.
      std::size_t read = 0;
      std::size_t written = 0;
      const auto result =
          libdeflate_gzip_decompress_ex(context_.get(), block.input.data(), block.input.size(),
                                        block.output.data(), block.output.size(), &read, &written);
      if (result != LIBDEFLATE_SUCCESS) return false;
      block = {block.input.subspan(read), block.output.subspan(written)};
    }
    return block.output.empty();
  }

  std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> context_{
      allocated(libdeflate_alloc_decompressor()), libdeflate_free_decompressor};
};

class Zstd final : public BlockByBlock {
  bool inflate_block(CompressedBlock block) override {
    return ZSTD_decompressDCtx(context_.get(), block.output.data(), block.output.size(), block.input.data(),
                               block.input.size()) == block.output.size();
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{allocated(ZSTD_createDCtx()), ZSTD_freeDCtx};
};

class Brotli final : public BlockByBlock {
  bool inflate_block(CompressedBlock block) override {
    std::size_t size = block.output.size();
    return BrotliDecoderDecompress(block.input.size(), block.input.data(), &size, block.output.data()) ==
               BROTLI_DECODER_RESULT_SUCCESS &&
           size == block.output.size();
  }
};

/// The number of bytes written, or a negative one for damage.
std::ptrdiff_t inflate_lz4(CompressedBlock block) {
  if (block.input.size() > INT_MAX || block.output.size() > INT_MAX) return -1;
  return LZ4_decompress_safe(reinterpret_cast<const char*>(block.input.data()),
                             reinterpret_cast<char*>(block.output.data()),
                             static_cast<int>(block.input.size()), static_cast<int>(block.output.size()));
}

class Lz4 final : public BlockByBlock {
  bool inflate_block(CompressedBlock block) override {
    return inflate_lz4(block) == std::ssize(block.output);
  }
};

class HadoopLz4 final : public BlockByBlock {
  bool inflate_block(CompressedBlock block) override {
    return inflate_frames(block) || inflate_lz4(block) == std::ssize(block.output);
  }

  /// A frame is its inflated size, then pieces that each begin with their compressed size.
  static bool inflate_frames(CompressedBlock block) {
    while (!block.input.empty()) {
      std::size_t frame_left = 0;
      if (!take_size(block.input, frame_left) || frame_left > block.output.size()) return false;
      while (frame_left > 0) {
        std::size_t piece = 0;
        if (!take_size(block.input, piece) || piece > block.input.size()) return false;
        const std::ptrdiff_t written =
            inflate_lz4({block.input.first(piece), block.output.first(frame_left)});
        if (written < 0) return false;
        block = {block.input.subspan(piece), block.output.subspan(written)};
        frame_left -= written;
      }
    }
    return block.output.empty();
  }

  static bool take_size(std::span<const std::uint8_t>& input, std::size_t& size) {
    std::uint32_t big_endian = 0;
    if (input.size() < sizeof big_endian) return false;
    std::memcpy(&big_endian, input.data(), sizeof big_endian);
    size = __builtin_bswap32(big_endian);
    input = input.subspan(sizeof big_endian);
    return true;
  }
};

}  // namespace

std::unique_ptr<Decompressor> make_decompressor(Codec codec) {
  switch (codec) {
    case Codec::kSnappy: return make_snappy_decompressor();
    case Codec::kGzip: return std::make_unique<Gzip>();
    case Codec::kZstd: return std::make_unique<Zstd>();
    case Codec::kBrotli: return std::make_unique<Brotli>();
    case Codec::kLz4: return std::make_unique<Lz4>();
    case Codec::kHadoopLz4: return std::make_unique<HadoopLz4>();
  }
  internal_error("an unknown codec");
}

}  // namespace jaldi
