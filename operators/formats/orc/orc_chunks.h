#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "operators/formats/codecs/decompressor.h"
#include "operators/formats/orc/orc_spec.h"
#include "runtime/io/file_system.h"
#include "runtime/memory/buffer.h"

// A stream of an ORC file is a row of chunks that are compressed one by one.

namespace jaldi {

/// Nothing for kNone. Throws Damage for a number that names none.
std::optional<Codec> orc_codec(orc_spec::Compression compression);

struct ByteExtent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  [[nodiscard]] std::uint64_t end() const { return offset + size; }
};

/// A file's bytes, and how its chunks are compressed. Thread-safe.
struct OrcSource {
  /// Reads the file's last bytes, which hold its footer and all of a small file.
  explicit OrcSource(std::unique_ptr<InputFile> input);

  /// Throws Damage if they lie past its end.
  void read(ByteExtent extent, void* out) const;

  std::unique_ptr<InputFile> file;
  Buffer last_bytes;
  /// Nothing if streams are bare bytes.
  std::optional<Codec> codec;
  std::size_t chunk_bytes = 256 << 10;
};

struct OrcChunk {
  /// Room before the bytes for those left over from the chunk before, which are less than one run.
  static constexpr std::size_t kHeadroom = 4416;

  /// With the header.
  ByteExtent stored;
  /// The headroom, then the inflated bytes.
  Buffer buffer;

  [[nodiscard]] std::uint8_t* bytes() const { return buffer.data<std::uint8_t>() + kHeadroom; }
  [[nodiscard]] std::size_t size() const { return buffer.size() - kHeadroom; }
};

/// The chunks in which one split of a stripe ends and the next begins. Whichever split inflates one first
/// leaves a copy here for the other. Thread-safe.
class SeamChunks {
 public:
  std::optional<OrcChunk> take(std::uint64_t offset);
  void leave(const OrcChunk& chunk);

 private:
  std::mutex mutex_;
  std::map<std::uint64_t, OrcChunk> chunks_;
  std::size_t bytes_ = 0;
};

/// What the streams of one reader share. Not thread-safe.
struct OrcInflater {
  /// Streams read ahead less if there are many of them.
  explicit OrcInflater(const OrcSource& from, std::size_t columns = 1, SeamChunks* shared = nullptr);

  const OrcSource& source;
  std::unique_ptr<Decompressor> decompressor;
  std::size_t chunks_at_once = 1;
  SeamChunks* seams;
};

/// Reads the chunks of one stream. A stream that is not compressed is cut into chunks anywhere.
class OrcChunkReader {
 public:
  OrcChunkReader(OrcInflater& inflater, ByteExtent stream) : inflater_(inflater), stream_(stream) {}

  /// The chunks in which the reader's rows begin and end, where other splits' rows do too.
  void set_first_seam(std::uint64_t offset) { first_seam_ = offset; }
  void set_last_seam(std::uint64_t offset) { last_seam_ = offset; }

  /// The chunk at that offset in the file. Those after it are inflated along with it if they may be wanted.
  OrcChunk read(std::uint64_t offset, bool is_steady);

 private:
  static constexpr std::uint64_t kNoSeam = UINT64_MAX;

  void inflate_from(std::uint64_t offset, std::size_t chunks);
  [[nodiscard]] bool is_seam(std::uint64_t offset) const {
    return offset == first_seam_ || offset == last_seam_;
  }
  Buffer stored_bytes(ByteExtent extent);

  OrcInflater& inflater_;
  ByteExtent stream_;
  std::uint64_t first_seam_ = kNoSeam;
  std::uint64_t last_seam_ = kNoSeam;
  std::deque<OrcChunk> inflated_;
  /// The bytes that were last read from the file.
  Buffer window_;
  std::uint64_t window_offset_ = 0;
};

}  // namespace jaldi
