#include "operators/formats/text/line_reader.h"

#include <algorithm>
#include <utility>

namespace jaldi {

using enum LineSyntax::Quoting;

LineReader::LineReader(const LineSource& source, const LineSyntax& syntax)
    : blocks_(source.input, source.range, source.block_bytes),
      syntax_(syntax),
      header_lines_(source.header_lines),
      footer_lines_(source.footer_lines) {}

std::span<LineReader::Line> LineReader::next_block() {
  while (blocks_.advance(std::exchange(consumed_, 0))) {
    blocks_.terminate_with(syntax_.terminator.empty() ? "\n" : std::string_view(syntax_.terminator));
    std::string_view text = blocks_.text();
    // A CR at the very end may be half of a CRLF.
    if (text.ends_with('\r') && syntax_.terminator.empty()) text.remove_suffix(1);
    unclosed_.clear();
    if (!find_lines_quickly(text)) find_lines_bytewise(text);
    std::vector<Line>& found = marks_.lines;
    const std::size_t found_end = found.empty() ? 0 : end_of(found.back());

    // Lines that may turn out to be the footer wait for the next block.
    found.resize(found.size() - std::min<std::uint64_t>(found.size(), footer_lines_));
    if (!found.empty()) consumed_ = end_of(found.back());
    const std::size_t header = std::min<std::uint64_t>(found.size(), header_lines_);
    header_lines_ -= header;
    const std::span<Line> lines = std::span(found).subspan(header);
    check_quotes(lines, found_end);
    if (!lines.empty()) return lines;
  }
  return {};
}

bool LineReader::find_lines_quickly(std::string_view text) {
  has_plain_quotes_ = false;
  if (syntax_.delimiter.size() > 1 || !syntax_.terminator.empty()) return false;
  if (syntax_.quoting == kAcrossLines && syntax_.escape && text.find(*syntax_.escape) != text.npos)
    return false;
  const MarkBytes bytes{syntax_.delimiter.empty() ? '\n' : syntax_.delimiter[0], syntax_.escape,
                        syntax_.quoting == kNone ? std::nullopt : std::optional(syntax_.quote)};
  const QuoteFindings found = marks_.find(text, bytes);
  if (syntax_.quoting == kWithinLines ? found.has_quoted_breaks : found.has_stray_quotes) return false;
  has_plain_quotes_ = !found.has_stray_quotes && !found.has_escapes;
  return true;
}

void LineReader::find_lines_bytewise(std::string_view text) {
  const FieldScanner scanner(text, syntax_);
  marks_.start(2 * text.size());
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  for (FieldScanner::End end; (end = scanner.end_of_field(end.next)).at < text.size();) {
    marks_.offsets[++last] = end.at;
    if (!end.ends_line) continue;
    marks_.lines.push_back({first, last - first});
    if (end.within_quotes) unclosed_.push_back(first);
    first = ++last;
    marks_.offsets[first] = end.next - 1;
  }
}

std::size_t LineReader::end_of(Line line) const {
  const std::size_t at = marks_.offsets[line.first_mark + line.fields];
  if (!syntax_.terminator.empty()) return at + syntax_.terminator.size();
  return at + (blocks_.text().substr(at).starts_with("\r\n") ? 2 : 1);
}

void LineReader::check_quotes(std::span<const Line> lines, std::size_t found_end) const {
  const auto refuse = [&](std::string_view text, std::string hint) {
    throw blocks_.error_at(text.data(), "a quote is not closed in " + quoted_excerpt(text), std::move(hint));
  };
  for (const Line line : unclosed_.empty() ? lines.first(0) : lines) {
    if (!std::ranges::binary_search(unclosed_, line.first_mark)) continue;
    refuse(text_of(line),
           "OpenCSVSerde reads each line alone; for values with line breaks, query csv.`path`");
  }
  if (syntax_.quoting == kAcrossLines && blocks_.at_end() && found_end < blocks_.text().size()) {
    refuse(blocks_.text().substr(found_end), "if quotes mean nothing in this file, SET jaldi.csv.quote=none");
  }
}

void LineReader::locate_field(const Line* lines, RowIds rows, std::uint32_t field, bool takes_rest,
                              TextRange* out) const {
  const std::uint32_t* all_marks = marks_.offsets;
  const std::uint32_t gap = gap_before(field);
  for (const RowId row : rows) {
    const Line line = lines[row];
    if (field >= line.fields) [[unlikely]] {
      *out++ = {};
      continue;
    }
    const std::uint32_t* marks = all_marks + line.first_mark;
    const std::uint32_t begin = marks[field] + gap;
    *out++ = {begin, marks[takes_rest ? line.fields : field + 1] - begin};
  }
}

}  // namespace jaldi
