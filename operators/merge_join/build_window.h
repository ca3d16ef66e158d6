#pragma once

#include <deque>
#include <variant>

#include "engine/processor.h"
#include "runtime/io/spill_file.h"

namespace jaldi {

/// The pages of a merge join's build side that probe rows may yet match, oldest first. It is a page or two
/// long unless one key fills many, or the side arrives before the probe rows; then it spills past the budget.
class BuildWindow {
 public:
  explicit BuildWindow(const VertexContext& vertex);

  void push_back(const Batch& rows);
  void pop_front();

  [[nodiscard]] std::size_t size() const { return pages_.size(); }
  /// How many pages came before the first.
  [[nodiscard]] std::size_t popped() const { return popped_; }
  [[nodiscard]] Batch read(std::size_t page) const;
  /// A flag for each row of the page, for the join to set.
  [[nodiscard]] std::vector<bool>& matched(std::size_t page) { return pages_[page].matched; }

 private:
  struct Page {
    std::variant<Batch, SpilledPage> rows;
    std::vector<bool> matched;
    std::size_t reserved_bytes = 0;
  };

  const VertexContext& vertex_;
  const bool must_spill_;
  std::unique_ptr<SpillFile> file_;
  Reservation memory_;
  std::deque<Page> pages_;
  std::size_t popped_ = 0;
};

}  // namespace jaldi
