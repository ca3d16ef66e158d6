#pragma once

#include <span>

#include "operators/formats/orc/byte_window.h"
#include "operators/formats/orc/orc_chunks.h"

namespace jaldi {

/// Where an entry of the row index says that its rows begin in one stream.
using StreamPosition = std::span<const std::uint64_t>;

/// The inflated bytes of one stream. Nothing is read from the file until they are asked for.
class OrcStream {
 public:
  OrcStream(OrcInflater& inflater, ByteExtent extent);
  virtual ~OrcStream() = default;

  /// How many numbers make a position.
  [[nodiscard]] virtual std::size_t position_size() const { return is_compressed_ ? 2 : 1; }
  virtual void seek(StreamPosition position);
  /// Other readers read what lies before or after.
  void note_first_position(StreamPosition position) { chunks_.set_first_seam(offset_of(position)); }
  void note_last_position(StreamPosition position) { chunks_.set_last_seam(offset_of(position)); }

  /// The unread bytes of the current chunk, which are padded as those of chunk() are.
  ByteWindow& cursor() { return cursor_; }
  [[nodiscard]] const Buffer& chunk() const { return chunk_.buffer; }
  /// Adds the next chunk to the unread bytes. Throws Damage if there is none.
  void extend();

  std::uint8_t read_byte() {
    while (cursor_.left() == 0) extend();
    return *cursor_.next++;
  }
  void skip_bytes(std::uint64_t bytes);
  /// Aligned.
  Buffer read_bytes(std::uint64_t bytes);
  Buffer read_to_end();

 private:
  [[nodiscard]] std::uint64_t offset_of(StreamPosition position) const;
  /// Memory grows with the bytes that are found, since damage may ask for any number.
  Buffer read_up_to(std::uint64_t bytes);

  OrcChunkReader chunks_;
  ByteExtent extent_;
  bool is_compressed_;
  OrcChunk chunk_;
  ByteWindow cursor_;
  std::uint64_t next_offset_;
  /// The bytes of the next chunk that a seek has passed over.
  std::uint64_t passed_bytes_ = 0;
  /// Whether the next chunk is the first, or follows the current one.
  bool is_steady_ = true;
};

}  // namespace jaldi
