#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

namespace jaldi {

/// Where a data page's header is in the file, and what its chunk has before it.
struct PageMark {
  std::uint64_t offset = 0;
  std::uint64_t slots_before = 0;
  /// The last of them may go on in this page.
  std::uint64_t rows_before = 0;
};

/// The pages that readers of one chunk have passed, so that those who start further on need not pass them
/// again. Thread-safe.
class PageMarks {
 public:
  void add(const PageMark& mark) {
    const std::scoped_lock lock(mutex_);
    if (marks_.empty() || marks_.back().offset < mark.offset) marks_.push_back(mark);
  }

  /// The last known page in or after which the row begins.
  [[nodiscard]] std::optional<PageMark> before(std::uint64_t row) const {
    const std::scoped_lock lock(mutex_);
    const auto after = std::ranges::upper_bound(marks_, row, {}, &PageMark::rows_before);
    return after == marks_.begin() ? std::nullopt : std::optional(after[-1]);
  }

 private:
  mutable std::mutex mutex_;
  std::vector<PageMark> marks_;
};

}  // namespace jaldi
