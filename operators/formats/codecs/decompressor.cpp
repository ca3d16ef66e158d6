#include "operators/formats/codecs/decompressor.h"

#include <brotli/decode.h>
#include <libdeflate.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <vector>

#include "operators/formats/codecs/codec_context.h"
#include "operators/formats/codecs/deflate.h"
#include "operators/formats/codecs/lzo.h"
#include "operators/formats/codecs/snappy.h"
#include "operators/formats/codecs/zstd_frame.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

class BlockByBlock : public Decompressor {
 public:
  bool inflate_within(std::span<CompressedBlock> blocks) final {
    for (CompressedBlock& block : blocks) {
      const std::ptrdiff_t written = inflate_block(block);
      if (written < 0) return false;
      block.output = block.output.first(written);
    }
    return true;
  }

 private:
  /// The number of bytes written, or a negative one for damage.
  virtual std::ptrdiff_t inflate_block(CompressedBlock block) = 0;
};

using DeflateContext = CodecContext<libdeflate_decompressor, libdeflate_free_decompressor>;

class Deflate final : public BlockByBlock {
  std::ptrdiff_t inflate_block(CompressedBlock block) override {
    std::size_t written = 0;
    const auto result = libdeflate_deflate_decompress(context_.get(), block.input.data(), block.input.size(),
                                                      block.output.data(), block.output.size(), &written);
    return result == LIBDEFLATE_SUCCESS ? static_cast<std::ptrdiff_t>(written) : -1;
  }

  DeflateContext context_{libdeflate_alloc_decompressor()};
};

class Gzip final : public BlockByBlock {
  std::ptrdiff_t inflate_block(CompressedBlock block) override {
    const std::uint8_t* begin = block.output.data();
    while (!block.input.empty()) {  // A block may hold several members.
      std::size_t read = 0;
      std::size_t written = 0;
      const auto result =
          libdeflate_gzip_decompress_ex(context_.get(), block.input.data(), block.input.size(),
                                        block.output.data(), block.output.size(), &read, &written);
      if (result != LIBDEFLATE_SUCCESS) return -1;
      block = {block.input.subspan(read), block.output.subspan(written)};
    }
    return block.output.data() - begin;
  }

  DeflateContext context_{libdeflate_alloc_decompressor()};
};

class Zstd final : public BlockByBlock {
  std::ptrdiff_t inflate_block(CompressedBlock block) override {
    if (const auto written = zstd_frame::inflate(block)) return static_cast<std::ptrdiff_t>(*written);
    // Making one asks the CPU what it can do, which in a virtual machine takes as long as a small file does.
    // It holds nothing from one block to the next.
    thread_local const CodecContext<ZSTD_DCtx, ZSTD_freeDCtx> context(ZSTD_createDCtx());
    const std::size_t written = ZSTD_decompressDCtx(context.get(), block.output.data(), block.output.size(),
                                                    block.input.data(), block.input.size());
    return ZSTD_isError(written) ? -1 : static_cast<std::ptrdiff_t>(written);
  }
};

class Brotli final : public BlockByBlock {
  std::ptrdiff_t inflate_block(CompressedBlock block) override {
    std::size_t size = block.output.size();
    const auto result =
        BrotliDecoderDecompress(block.input.size(), block.input.data(), &size, block.output.data());
    return result == BROTLI_DECODER_RESULT_SUCCESS ? static_cast<std::ptrdiff_t>(size) : -1;
  }
};

class Lzo final : public BlockByBlock {
  std::ptrdiff_t inflate_block(CompressedBlock block) override { return inflate_lzo(block); }
};

std::ptrdiff_t inflate_lz4(CompressedBlock block) {
  if (block.input.size() > INT_MAX || block.output.size() > INT_MAX) return -1;
  return LZ4_decompress_safe(reinterpret_cast<const char*>(block.input.data()),
                             reinterpret_cast<char*>(block.output.data()),
                             static_cast<int>(block.input.size()), static_cast<int>(block.output.size()));
}

class Lz4 final : public BlockByBlock {
  std::ptrdiff_t inflate_block(CompressedBlock block) override { return inflate_lz4(block); }
};

class HadoopLz4 final : public BlockByBlock {
  std::ptrdiff_t inflate_block(CompressedBlock block) override {
    return inflate_frames(block) ? std::ssize(block.output) : inflate_lz4(block);
  }

  /// A frame is its inflated size, then pieces that each begin with their compressed size. Frames are told
  /// from a bare block by filling the output exactly.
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

bool Decompressor::inflate(std::span<const CompressedBlock> blocks) {
  std::vector<CompressedBlock> inflated(blocks.begin(), blocks.end());
  const auto size_of = [](const CompressedBlock& block) { return block.output.size(); };
  return inflate_within(inflated) && std::ranges::equal(blocks, inflated, {}, size_of, size_of);
}

std::unique_ptr<Decompressor> make_decompressor(Codec codec) {
  switch (codec) {
    case Codec::kSnappy: return make_snappy_decompressor();
    case Codec::kGzip: return std::make_unique<Gzip>();
    case Codec::kDeflate: return make_deflate_decompressor(std::make_unique<Deflate>());
    case Codec::kLzo: return std::make_unique<Lzo>();
    case Codec::kZstd: return std::make_unique<Zstd>();
    case Codec::kBrotli: return std::make_unique<Brotli>();
    case Codec::kLz4: return std::make_unique<Lz4>();
    case Codec::kHadoopLz4: return std::make_unique<HadoopLz4>();
  }
  internal_error("an unknown codec");
}

}  // namespace jaldi
