#include "operators/formats/parquet/page_compressor.h"

#include <algorithm>

#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

struct NamedCodec {
  std::string_view name;
  PageCodec codec;
  /// Those of Parquet's Java writer.
  int level = 0;
};

constexpr NamedCodec kNamedCodecs[] = {
    {"UNCOMPRESSED", PageCodec::kNone}, {"SNAPPY", PageCodec::kSnappy}, {"GZIP", PageCodec::kGzip, 6},
    {"ZSTD", PageCodec::kZstd, 3},      {"LZ4", PageCodec::kHadoopLz4}, {"LZ4_RAW", PageCodec::kLz4},
    {"BROTLI", PageCodec::kBrotli, 1},
};

}  // namespace

PageCompressor::PageCompressor(const FormatProperties& properties) {
  const std::string name = to_upper(trim(text_property(properties, "parquet.compression", "SNAPPY")));
  const auto* found = std::ranges::find(kNamedCodecs, name, &NamedCodec::name);
  if (found == std::end(kNamedCodecs)) {
    throw Error(ErrorCode::kUnsupported,
                "cannot write parquet.compression '" + name +
                    "'; the codecs are UNCOMPRESSED, SNAPPY, GZIP, ZSTD, LZ4, LZ4_RAW "
                    "and BROTLI");
  }
  codec_ = found->codec;
  int level = found->level;
  if (codec_ == PageCodec::kZstd)
    level = static_cast<int>(count_property(properties, "parquet.compression.codec.zstd.level", level));
  if (const auto codec = codec_of(codec_)) compressor_ = make_compressor(*codec, level);
}

std::string_view PageCompressor::compress(std::string_view page, ByteBuffer& scratch) {
  if (!compressor_) return page;
  char* out = scratch.room(compressor_->bound(page.size()));
  return {out, compressor_->compress(page, out)};
}

}  // namespace jaldi
