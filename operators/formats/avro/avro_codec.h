#pragma once

#include <memory>
#include <optional>
#include <string>

#include "operators/formats/codecs/stream_codec.h"
#include "runtime/memory/buffer.h"

namespace jaldi {

/// Compresses or decompresses the blocks of an Avro file. Not thread-safe.
class AvroCodec {
 public:
  /// Throws kUnsupported unless the name is null, deflate, snappy, bzip2 or zstandard.
  explicit AvroCodec(std::string name);
  ~AvroCodec();

  /// Appends to the first `filled` bytes of `out`, and returns how many it then has. Throws kData for damage,
  /// and kLimit past 1 GiB.
  std::size_t decompress(std::string_view block, Buffer& out, std::size_t filled);
  std::string compress(std::string_view block);

 private:
  struct Deflate;

  std::size_t decompress_deflate(std::string_view block, Buffer& out, std::size_t filled);
  std::size_t decompress_stream(std::string_view block, Buffer& out, std::size_t filled);

  std::string name_;
  std::optional<StreamCodec> stream_codec_;
  std::unique_ptr<StreamInflater> inflater_;
  std::unique_ptr<Deflate> deflate_;
};

}  // namespace jaldi
