#include "operators/formats/text/line_file.h"

#include <utility>

#include "operators/formats/properties.h"
#include "operators/formats/text/line_finder.h"

namespace jaldi {

LineFraming::LineFraming(const FormatProperties& properties)
    : charset(text_property(properties, "serialization.encoding", "")),
      terminator(text_property(properties, "textinputformat.record.delimiter", "")),
      header_lines(count_property(properties, "skip.header.line.count", 0)),
      footer_lines(count_property(properties, "skip.footer.line.count", 0)) {
  const std::string line_delimiter = text_property(properties, "line.delim", "\n");
  if (line_delimiter == "\n" || line_delimiter == "10") return;
  throw Error(ErrorCode::kUnsupported,
              "text files with line.delim = '" + line_delimiter + "' are not supported");
}

LineFile::LineFile(std::unique_ptr<InputFile> file, const FormatProperties& properties, LineSyntax syntax)
    : LineFile(std::move(file), properties, std::move(syntax), LineFraming(properties)) {}

LineFile::LineFile(std::unique_ptr<InputFile> file, const FormatProperties& properties, LineSyntax syntax,
                   LineFraming framing)
    : SplitTextFile(TextInput(std::move(file), std::move(framing.charset)), properties),
      syntax_(std::move(syntax)),
      header_lines_(framing.header_lines),
      footer_lines_(framing.footer_lines) {
  syntax_.terminator = std::move(framing.terminator);
  if (!syntax_.terminator.empty()) {
    keep_in_one_split();
  } else if (input().is_seekable()) {
    leave_out_header_and_footer();
  }
}

LineReader LineFile::lines_of(std::size_t split) const {
  return {{input(), range_of(split), header_lines_, footer_lines_}, syntax_};
}

std::uint64_t LineFile::row_start_from(std::uint64_t offset, std::uint64_t limit) const {
  return LineFinder(input().file()).start_from(offset, limit);
}

void LineFile::leave_out_header_and_footer() {
  LineFinder finder(input().file());
  ByteRange rows = body();
  for (std::uint64_t left = std::exchange(header_lines_, 0); left > 0 && rows.size() > 0; --left) {
    rows.begin = finder.start_from(rows.begin + 1, rows.end);
  }
  for (std::uint64_t left = std::exchange(footer_lines_, 0); left > 0 && rows.size() > 0; --left) {
    rows.end = finder.start_before(rows.end);
  }
  set_body(rows);
}

std::span<TextRange> LineSplitReader::locate(std::size_t field, RowIds rows, bool takes_rest) {
  TextRange* fields = fields_.get(rows.size());
  reader_.locate_field(rows_.data() + window_start(), rows, field, takes_rest, fields);
  return {fields, rows.size()};
}

std::size_t LineSplitReader::next_block() {
  do {
    rows_ = reader_.next_block();
    if (rows_.empty()) break;
    rows_ = take_rows(rows_);
  } while (rows_.empty());
  return rows_.size();
}

}  // namespace jaldi
