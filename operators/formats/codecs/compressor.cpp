#include "operators/formats/codecs/compressor.h"

#include <brotli/encode.h>
#include <libdeflate.h>
#include <lz4.h>
#include <snappy.h>
#include <zstd.h>

#include <array>
#include <cstring>

#include "operators/formats/codecs/codec_context.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

/// With room for the bound, a library fails only for a block of gigabytes or for lack of memory.
std::size_t checked(bool has_succeeded, std::size_t size) {
  if (!has_succeeded) throw Error(ErrorCode::kLimit, "a block is too large to compress");
  return size;
}

class Snappy final : public Compressor {
  [[nodiscard]] std::size_t bound(std::size_t bytes) const override {
    return snappy::MaxCompressedLength(bytes);
  }
  std::size_t compress(std::string_view block, char* out) override {
    std::size_t size = 0;
    snappy::RawCompress(block.data(), block.size(), out, &size);
    return size;
  }
};

template <auto kBound, auto kCompress>
class Libdeflate final : public Compressor {
 public:
  explicit Libdeflate(int level) : context_(libdeflate_alloc_compressor(level)) {}

  [[nodiscard]] std::size_t bound(std::size_t bytes) const override { return kBound(context_.get(), bytes); }
  std::size_t compress(std::string_view block, char* out) override {
    return kCompress(context_.get(), block.data(), block.size(), out, bound(block.size()));
  }

 private:
  CodecContext<libdeflate_compressor, libdeflate_free_compressor> context_;
};

using Gzip = Libdeflate<libdeflate_gzip_compress_bound, libdeflate_gzip_compress>;
using Deflate = Libdeflate<libdeflate_deflate_compress_bound, libdeflate_deflate_compress>;

class Zstd final : public Compressor {
 public:
  explicit Zstd(int level) : level_(level) {}

  [[nodiscard]] std::size_t bound(std::size_t bytes) const override { return ZSTD_compressBound(bytes); }
  std::size_t compress(std::string_view block, char* out) override {
    const std::size_t size =
        ZSTD_compressCCtx(context_.get(), out, bound(block.size()), block.data(), block.size(), level_);
    return checked(ZSTD_isError(size) == 0, size);
  }

 private:
  int level_;
  CodecContext<ZSTD_CCtx, ZSTD_freeCCtx> context_{ZSTD_createCCtx()};
};

class Lz4 final : public Compressor {
  [[nodiscard]] std::size_t bound(std::size_t bytes) const override {
    return checked(bytes <= LZ4_MAX_INPUT_SIZE, LZ4_compressBound(static_cast<int>(bytes)));
  }
  std::size_t compress(std::string_view block, char* out) override {
    return LZ4_compress_default(block.data(), out, static_cast<int>(block.size()),
                                static_cast<int>(bound(block.size())));
  }
};

class Brotli final : public Compressor {
 public:
  explicit Brotli(int level) : level_(level) {}

  [[nodiscard]] std::size_t bound(std::size_t bytes) const override {
    return BrotliEncoderMaxCompressedSize(bytes);
  }
  std::size_t compress(std::string_view block, char* out) override {
    std::size_t size = bound(block.size());
    const int result = BrotliEncoderCompress(level_, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, block.size(),
                                             reinterpret_cast<const std::uint8_t*>(block.data()), &size,
                                             reinterpret_cast<std::uint8_t*>(out));
    return checked(result == BROTLI_TRUE, size);
  }

 private:
  int level_;
};

class HadoopFrames final : public Compressor {
 public:
  explicit HadoopFrames(std::unique_ptr<Compressor> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] std::size_t bound(std::size_t bytes) const override {
    return sizeof(Sizes) + inner_->bound(bytes);
  }
  std::size_t compress(std::string_view block, char* out) override {
    const std::size_t size = inner_->compress(block, out + sizeof(Sizes));
    const Sizes sizes{__builtin_bswap32(block.size()), __builtin_bswap32(size)};
    std::memcpy(out, sizes.data(), sizeof sizes);
    return sizeof sizes + size;
  }

 private:
  using Sizes = std::array<std::uint32_t, 2>;

  std::unique_ptr<Compressor> inner_;
};

}  // namespace

std::unique_ptr<Compressor> make_compressor(Codec codec, int level) {
  switch (codec) {
    case Codec::kSnappy: return std::make_unique<Snappy>();
    case Codec::kGzip: return std::make_unique<Gzip>(level);
    case Codec::kDeflate: return std::make_unique<Deflate>(level);
    case Codec::kZstd: return std::make_unique<Zstd>(level);
    case Codec::kLz4: return std::make_unique<Lz4>();
    case Codec::kHadoopLz4: return in_hadoop_frames(std::make_unique<Lz4>());
    case Codec::kBrotli: return std::make_unique<Brotli>(level);
    default: internal_error("a codec that nothing writes");
  }
}

std::unique_ptr<Compressor> in_hadoop_frames(std::unique_ptr<Compressor> compressor) {
  return std::make_unique<HadoopFrames>(std::move(compressor));
}

}  // namespace jaldi
