#pragma once

#include <memory>

#include "operators/formats/byte_buffer.h"
#include "operators/formats/codecs/compressor.h"
#include "operators/formats/format.h"
#include "operators/formats/parquet/metadata.h"

namespace jaldi {

/// Compresses as parquet.compression says. Not thread-safe.
class PageCompressor {
 public:
  /// Throws kUnsupported for an unknown codec.
  explicit PageCompressor(const FormatProperties& properties);

  [[nodiscard]] PageCodec codec() const { return codec_; }
  /// The result lies in `scratch`, or is `page` itself.
  std::string_view compress(std::string_view page, ByteBuffer& scratch);

 private:
  PageCodec codec_ = PageCodec::kNone;
  std::unique_ptr<Compressor> compressor_;
};

}  // namespace jaldi
