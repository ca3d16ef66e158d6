#pragma once

#include <span>

#include "operators/formats/text/text_input.h"
#include "runtime/memory/buffer.h"

namespace jaldi {

/// Some bytes of a block of text.
struct TextRange {
  static constexpr std::uint32_t kMissing = UINT32_MAX;

  std::uint32_t begin = 0;
  /// kMissing for a field that its row or struct does not have.
  std::uint32_t size = kMissing;
};

using TextRanges = std::span<const TextRange>;

/// Reads a range of a text file a block at a time, without its byte order mark.
class TextBlocks {
 public:
  /// Small enough that a block and its index stay in the cache while its columns are converted.
  static constexpr std::size_t kUsualBytes = 256 << 10;

  TextBlocks(const TextInput& input, ByteRange range, std::size_t block_bytes = kUsualBytes);

  /// Drops the first `used` bytes and reads more, at least as much as is left. False, and no change, if the
  /// range had ended. Throws kLimit if over 1 GiB is left.
  bool advance(std::size_t used);
  /// Adds `terminator`, of a few bytes, if this is the last block and holds text that does not end so.
  void terminate_with(std::string_view terminator);

  /// A NUL follows it, then a Buffer's padding.
  [[nodiscard]] std::string_view text() const { return {buffer_.data<char>(), filled_}; }
  /// Its bytes never change while a copy of this is kept.
  [[nodiscard]] const Buffer& buffer() const { return buffer_; }
  [[nodiscard]] bool at_end() const { return at_end_; }
  /// The bytes of text before this block.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  /// Where `place`, which points into text(), is in the file, or in its text if that is compressed.
  [[nodiscard]] std::uint64_t offset_in_file(const char* place) const {
    return range_.begin + offset_ + (place - text().data());
  }

  /// A kData error that names the file, and the line of `place`, which points into text().
  [[nodiscard]] Error error_at(const char* place, const std::string& cause, std::string hint = {}) const;

 private:
  const TextInput& input_;
  ByteRange range_;
  std::unique_ptr<ByteSource> source_;
  std::size_t block_bytes_;
  Buffer buffer_;
  std::size_t filled_ = 0;
  std::uint64_t offset_ = 0;
  bool at_end_ = false;
};

/// In quotes, and cut short if it is long: for messages.
std::string quoted_excerpt(std::string_view text);

}  // namespace jaldi
