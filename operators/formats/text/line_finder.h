#pragma once

#include <algorithm>
#include <array>

#include "runtime/io/file_system.h"

namespace jaldi {

/// Finds where the lines of an uncompressed file start, with a few small reads. LF, CR and CRLF end a line.
class LineFinder {
 public:
  explicit LineFinder(const InputFile& file) : file_(file) {}

  /// The first start at or after `offset`, or `limit` if there is none before that.
  std::uint64_t start_from(std::uint64_t offset, std::uint64_t limit) {
    while (offset < limit && !starts_line(offset)) ++offset;
    return std::min(offset, limit);
  }

  /// The last start before `offset`, which is not 0.
  std::uint64_t start_before(std::uint64_t offset) {
    while (!starts_line(--offset)) {
    }
    return offset;
  }

  char byte_at(std::uint64_t offset) {
    const std::uint64_t start = offset - offset % page_.size();
    if (start != page_start_) {
      file_.read_at(start, std::min<std::uint64_t>(page_.size(), file_.size() - start), page_.data());
      page_start_ = start;
    }
    return page_[offset - start];
  }

 private:
  bool starts_line(std::uint64_t offset) {
    if (offset == 0) return true;
    const char before = byte_at(offset - 1);
    return before == '\n' || (before == '\r' && byte_at(offset) != '\n');
  }

  const InputFile& file_;
  std::array<char, 4096> page_;
  std::uint64_t page_start_ = UINT64_MAX;
};

}  // namespace jaldi
