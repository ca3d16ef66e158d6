#pragma once

#include <vector>

#include "operators/formats/text/field_scanner.h"
#include "operators/formats/text/mark_finder.h"
#include "operators/formats/text/text_blocks.h"
#include "runtime/columns/column.h"

namespace jaldi {

/// Lines to read, and how many to leave out at either end.
struct LineSource {
  const TextInput& input;
  ByteRange range;
  std::uint64_t header_lines = 0;
  std::uint64_t footer_lines = 0;
  std::size_t block_bytes = TextBlocks::kUsualBytes;
};

/// Reads text a block at a time, and finds its lines and their fields.
class LineReader {
 public:
  using Line = MarkedLine;

  /// `syntax` must outlive it.
  LineReader(const LineSource& source, const LineSyntax& syntax);

  /// The next block's lines, which the caller may rearrange, or none at the end. Throws kData for a quote
  /// that is not closed.
  std::span<Line> next_block();
  [[nodiscard]] const TextBlocks& blocks() const { return blocks_; }
  /// Whether all quotes of the block are around fields, and it has no escapes.
  [[nodiscard]] bool has_plain_quotes() const { return has_plain_quotes_; }

  /// Writes where one field lies in each of the lines at `rows`. With `takes_rest` it runs to the line's end.
  void locate_field(const Line* lines, RowIds rows, std::uint32_t field, bool takes_rest,
                    TextRange* out) const;
  [[nodiscard]] std::string_view text_of(Line line) const { return between(line, 0, line.fields); }
  /// `field` is less than `line.fields`.
  [[nodiscard]] std::string_view field_of(Line line, std::uint32_t field) const {
    return between(line, field, field + 1);
  }

 private:
  [[nodiscard]] std::uint32_t gap_before(std::uint32_t field) const {
    return field == 0 ? 1 : syntax_.delimiter.size();
  }
  [[nodiscard]] std::string_view between(Line line, std::uint32_t first, std::uint32_t end) const {
    const std::uint32_t begin = marks_.offsets[line.first_mark + first] + gap_before(first);
    return {blocks_.text().data() + begin, marks_.offsets[line.first_mark + end] - begin};
  }
  bool find_lines_quickly(std::string_view text);
  void find_lines_bytewise(std::string_view text);
  [[nodiscard]] std::size_t end_of(Line line) const;
  void check_quotes(std::span<const Line> lines, std::size_t found_end) const;

  TextBlocks blocks_;
  const LineSyntax& syntax_;
  std::uint64_t header_lines_;
  std::uint64_t footer_lines_;
  /// Where the bytes start that belong to the next block.
  std::size_t consumed_ = 0;
  TextMarks marks_;
  bool has_plain_quotes_ = false;
  /// The first marks of the lines that end within quotes.
  std::vector<std::uint32_t> unclosed_;
};

}  // namespace jaldi
