#include "operators/formats/parquet/page_compressor.h"

#include <arrow/util/compression.h>

#include <algorithm>

#include "operators/formats/arrow/arrow_bridge.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

struct NamedCodec {
  std::string_view name;
  PageCodec codec;
  arrow::Compression::type library;
  /// Those of Parquet's Java writer.
  int level = arrow::util::kUseDefaultCompressionLevel;
};

constexpr NamedCodec kNamedCodecs[] = {
    {"UNCOMPRESSED", PageCodec::kNone, arrow::Compression::UNCOMPRESSED},
    {"SNAPPY", PageCodec::kSnappy, arrow::Compression::SNAPPY},
    {"GZIP", PageCodec::kGzip, arrow::Compression::GZIP, 6},
    {"ZSTD", PageCodec::kZstd, arrow::Compression::ZSTD, 3},
    {"LZ4", PageCodec::kHadoopLz4, arrow::Compression::LZ4_HADOOP},
    {"LZ4_RAW", PageCodec::kLz4, arrow::Compression::LZ4},
    {"BROTLI", PageCodec::kBrotli, arrow::Compression::BROTLI, 1},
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
  library_ = value_or_throw(arrow::util::Codec::Create(found->library, level), "cannot write a Parquet file");
}

PageCompressor::~PageCompressor() = default;

std::string_view PageCompressor::compress(std::string_view page, ByteBuffer& scratch) {
  if (!library_) return page;
  const auto* input = reinterpret_cast<const std::uint8_t*>(page.data());
  const std::int64_t room = library_->MaxCompressedLen(std::ssize(page), input);
  char* out = scratch.room(room);
  const auto size = library_->Compress(std::ssize(page), input, room, reinterpret_cast<std::uint8_t*>(out));
  return {out, static_cast<std::size_t>(value_or_throw(size, "cannot compress a Parquet page"))};
}

}  // namespace jaldi
