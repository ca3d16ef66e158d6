#pragma once

#include <optional>
#include <vector>

#include "operators/formats/byte_buffer.h"
#include "operators/formats/codecs/compressor.h"
#include "operators/formats/orc/orc_spec.h"

namespace jaldi {

/// Makes the chunks of one file's streams. Not thread-safe.
class OrcDeflater {
 public:
  OrcDeflater(std::optional<Codec> codec, std::size_t chunk_bytes)
      : codec_(codec), chunk_bytes_(chunk_bytes) {}

  [[nodiscard]] bool compresses() const { return codec_.has_value(); }
  [[nodiscard]] std::size_t chunk_bytes() const { return chunk_bytes_; }
  /// Appends the chunks of `bytes`, of which only the last may be short.
  void deflate(std::string_view bytes, std::vector<Buffer>& chunks);

  /// The codec's working memory, of which it holds none until it is needed.
  [[nodiscard]] std::size_t allocated_bytes() const;
  void free_memory();

 private:
  std::optional<Codec> codec_;
  std::size_t chunk_bytes_;
  std::unique_ptr<Compressor> compressor_;
  Scratch<char> compressed_;
};

/// Gathers one stream of a stripe, and the places where the entries of the index begin in it.
class OrcStreamWriter {
 public:
  /// Its value is how many numbers a position has besides those for the byte.
  enum class Shape : std::uint8_t { kBytes, kRuns, kBits };

  OrcStreamWriter(OrcDeflater& deflater, orc_spec::Stream kind, Shape shape)
      : deflater_(deflater), kind_(kind), shape_(shape) {}

  /// Calls `append` with the bytes that are not in a chunk yet. It adds whole runs, if the stream has runs.
  template <typename Append>
  void write(Append append) {
    append(pending_);
    if (pending_.size() >= deflater_.chunk_bytes()) deflate_whole_chunks();
  }
  void write_bytes(std::string_view bytes) {
    write([&](ByteBuffer& out) { out.append(bytes); });
  }
  void write_integers(std::span<const std::int64_t> values, bool is_signed);
  /// All are set if there is no bitmap.
  void write_bits(const std::uint64_t* bitmap, std::size_t count);

  /// An entry of the index begins here.
  void mark();
  /// None for a stream that was never marked.
  [[nodiscard]] std::span<const std::uint64_t> position(std::size_t entry) const;

  [[nodiscard]] orc_spec::Stream kind() const { return kind_; }
  [[nodiscard]] std::size_t size() const { return stored_size_ + pending_.size(); }
  [[nodiscard]] std::size_t allocated_bytes() const { return stored_size_ + pending_.allocated_bytes(); }
  /// The pieces of the whole stream.
  std::vector<Buffer> finish();

 private:
  void deflate_whole_chunks();

  OrcDeflater& deflater_;
  orc_spec::Stream kind_;
  Shape shape_;
  std::vector<Buffer> chunks_;
  std::size_t stored_size_ = 0;
  ByteBuffer pending_;
  /// The bits that do not fill a byte yet, from the lowest up.
  std::uint64_t last_bits_ = 0;
  std::size_t last_bit_count_ = 0;
  std::vector<std::uint64_t> positions_;
};

}  // namespace jaldi
