#include "operators/formats/text/line_reader.h"

#include <algorithm>
#include <utility>

#include "operators/formats/text/mark_finder.h"

namespace jaldi {
namespace {

/// Small enough that a block and its marks stay in the cache while its columns are converted.
constexpr std::size_t kBlockBytes = 256 << 10;
constexpr std::size_t kMaxLineBytes = 1 << 30;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

LineReader::LineReader(LineSource source, const TextOptions& options, std::string path)
    : source_(std::move(source)), options_(options), path_(std::move(path)) {}

std::span<const LineReader::Line> LineReader::next_block() {
  while (!at_end_) {
    refill();
    find_lines();
    // Lines that may turn out to be the footer wait for the next block.
    lines_.resize(lines_.size() - std::min<std::uint64_t>(lines_.size(), source_.footer_lines));
    if (lines_.empty()) continue;
    const std::uint32_t last_break = marks_[lines_.back().first_mark + lines_.back().fields];
    const std::string_view rest(block_.data<char>() + last_break, filled_ - last_break);
    consumed_ = last_break + (rest.starts_with("\r\n") ? 2 : 1);

    const std::size_t header = std::min<std::uint64_t>(lines_.size(), source_.header_lines);
    source_.header_lines -= header;
    if (header < lines_.size()) return std::span(lines_).subspan(header);
  }
  return {};
}

/// Moves what is left to the front of the block, and reads at least as much again.
void LineReader::refill() {
  const std::size_t left = filled_ - consumed_;
  if (left > kMaxLineBytes) throw Error(ErrorCode::kLimit, "'" + path_ + "' has a line of more than 1 GiB");
  const std::size_t capacity = std::max(kBlockBytes, 2 * left);
  const bool reusable = block_ && block_.size() >= capacity && block_.is_unique();
  const Buffer previous = std::exchange(block_, reusable ? block_ : Buffer::allocate(capacity));
  char* text = block_.data<char>();
  if (left > 0) std::memmove(text, previous.data<char>() + consumed_, left);
  filled_ = left + source_.bytes->read(text + left, capacity - left);
  consumed_ = 0;
  at_end_ = filled_ < capacity;
  if (std::exchange(source_.starts_file, false) &&
      std::string_view(text, filled_).starts_with(kByteOrderMark)) {
    filled_ -= kByteOrderMark.size();
    std::memmove(text, text + kByteOrderMark.size(), filled_);
  }
  if (at_end_ && filled_ > 0 && text[filled_ - 1] != '\n') text[filled_++] = '\n';
}

void LineReader::find_lines() {
  const char* text = block_.data<char>();
  // A CR at the very end may be half of a CRLF.
  const std::size_t size = filled_ > 0 && text[filled_ - 1] == '\r' ? filled_ - 1 : filled_;
  marks_ = mark_room_.get(size + 1);
  marks_[0] = UINT32_MAX;  // Just before byte 0.
  std::uint32_t* breaks = break_room_.get(size + 1);
  const MarkCounts counts =
      find_marks({text, size}, options_.separators[0], options_.escape, marks_ + 1, breaks);

  lines_.resize(counts.breaks);
  std::size_t count = 0;
  std::uint32_t previous = 0;
  for (std::size_t i = 0; i < counts.breaks; ++i) {
    const std::uint32_t mark = breaks[i] + 1;
    const std::uint32_t at = marks_[mark];
    lines_[count] = {previous, mark - previous};
    count += !(text[at] == '\n' && at > 0 && text[at - 1] == '\r');
    previous = mark;
  }
  lines_.resize(count);
}

void LineReader::locate_field(const Line* lines, RowIds rows, std::uint32_t field, bool takes_rest,
                              TextRange* out) const {
  const std::uint32_t* all_marks = marks_;
  for (const RowId row : rows) {
    const Line line = lines[row];
    if (field >= line.fields) [[unlikely]] {
      *out++ = {};
      continue;
    }
    const std::uint32_t* marks = all_marks + line.first_mark;
    const std::uint32_t begin = marks[field] + 1;
    *out++ = {begin, marks[takes_rest ? line.fields : field + 1] - begin};
  }
}

}  // namespace jaldi
