#pragma once

#include "operators/formats/block_split_reader.h"
#include "operators/formats/text/line_reader.h"
#include "operators/formats/text/split_text_file.h"

// What Hive's TextInputFormat does under every SerDe: codecs, the encoding, and header and footer lines.

namespace jaldi {

/// The table properties that say how its files are framed.
struct LineFraming {
  explicit LineFraming(const FormatProperties& properties);

  Charset charset;
  /// As LineSyntax has it.
  std::string terminator;
  std::uint64_t header_lines;
  std::uint64_t footer_lines;
};

/// A table's file with a row in each line.
class LineFile : public SplitTextFile {
 protected:
  /// `syntax` gets its terminator from the properties.
  LineFile(std::unique_ptr<InputFile> file, const FormatProperties& properties, LineSyntax syntax);

  [[nodiscard]] const LineSyntax& syntax() const { return syntax_; }
  [[nodiscard]] LineReader lines_of(std::size_t split) const;

 private:
  LineFile(std::unique_ptr<InputFile> file, const FormatProperties& properties, LineSyntax syntax,
           LineFraming framing);
  [[nodiscard]] std::uint64_t row_start_from(std::uint64_t offset, std::uint64_t limit) const final;
  void leave_out_header_and_footer();

  LineSyntax syntax_;
  // What the reader must leave out, where body() could not.
  std::uint64_t header_lines_;
  std::uint64_t footer_lines_;
};

/// Reads a split whose rows are lines, and whose columns are their fields.
class LineSplitReader : public BlockSplitReader {
 public:
  [[nodiscard]] std::uint64_t offset_of(RowId row) const final {
    return reader_.blocks().offset_in_file(reader_.text_of(rows_[window_start() + row]).data());
  }

 protected:
  explicit LineSplitReader(LineReader reader) : reader_(std::move(reader)) {}

  [[nodiscard]] const LineReader& reader() const { return reader_; }
  /// Where a field lies in some rows of the window. Valid until the next call.
  std::span<TextRange> locate(std::size_t field, RowIds rows, bool takes_rest = false);

 private:
  std::size_t next_block() final;
  /// Sees each block's lines, and returns those that are rows.
  virtual std::span<LineReader::Line> take_rows(std::span<LineReader::Line> lines) { return lines; }

  LineReader reader_;
  std::span<LineReader::Line> rows_;
  Scratch<TextRange> fields_;
};

}  // namespace jaldi
