#pragma once

#include <span>
#include <string>
#include <vector>

#include "operators/formats/text/byte_source.h"
#include "operators/formats/text/text_options.h"
#include "runtime/memory/buffer.h"

namespace jaldi {

/// Some bytes of a block of text.
struct TextRange {
  static constexpr std::uint32_t kMissing = UINT32_MAX;

  std::uint32_t begin = 0;
  /// kMissing for a field that its row or struct is too short to have.
  std::uint32_t size = kMissing;
};

/// Whole lines to read, and what to leave out of them.
struct LineSource {
  std::unique_ptr<ByteSource> bytes;
  /// If so, a byte order mark is skipped.
  bool starts_file = false;
  std::uint64_t header_lines = 0;
  std::uint64_t footer_lines = 0;
};

/// Reads text a block at a time, and finds its lines and their fields.
class LineReader {
 public:
  /// A run of marks: the one before the line's first byte, then one for the end of each field.
  struct Line {
    std::uint32_t first_mark = 0;
    std::uint32_t fields = 0;
  };

  /// `options` must outlive it. `path` is for messages.
  LineReader(LineSource source, const TextOptions& options, std::string path);

  /// The next block's lines, or none at the end. Throws kLimit for a line of over 1 GiB.
  std::span<const Line> next_block();
  /// The current block, whose bytes never change while a copy of this Buffer is kept.
  [[nodiscard]] const Buffer& block() const { return block_; }

  /// Writes where one field lies in each of the lines at `rows`. With `takes_rest` it runs to the line's end.
  void locate_field(const Line* lines, RowIds rows, std::uint32_t field, bool takes_rest,
                    TextRange* out) const;

 private:
  void refill();
  void find_lines();

  LineSource source_;
  const TextOptions& options_;
  std::string path_;
  bool at_end_ = false;
  Buffer block_;
  std::size_t filled_ = 0;
  /// Where the bytes start that belong to the next block.
  std::size_t consumed_ = 0;
  Scratch<std::uint32_t> mark_room_;
  Scratch<std::uint32_t> break_room_;
  std::uint32_t* marks_ = nullptr;
  std::vector<Line> lines_;
};

}  // namespace jaldi
