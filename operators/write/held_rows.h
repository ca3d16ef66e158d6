#pragma once

#include <list>

#include "operators/write/write_target.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {

/// Rows that are in no file yet, in order, and on disk if memory is short. Not thread-safe.
class HeldRows {
 public:
  /// Fewer rows are gathered before a writer gets them, as its cost is partly per call.
  static constexpr std::size_t kPageRows = 1024;

  explicit HeldRows(WriteTarget& target) : target_(target), memory_(*target.resources.memory) {}
  HeldRows(const HeldRows&) = delete;
  ~HeldRows() { set_bytes(0); }

  /// The newest rows. After adding some, call one of the next three.
  BatchBuilder& gathered() { return gathered_; }
  void keep_for_long();
  void keep_briefly() { set_bytes(gathered_.allocated_bytes()); }
  Batch take_gathered();

  /// Whether there are older rows than the gathered ones.
  [[nodiscard]] bool has_pages() const { return next_spilled_ < spilled_.size() || !pages_.empty(); }
  /// The oldest rows; none at the end.
  Batch take_page();

 private:
  void set_bytes(std::size_t bytes);
  void spill();

  WriteTarget& target_;
  std::vector<SpilledPage> spilled_;
  std::size_t next_spilled_ = 0;
  std::list<Batch> pages_;
  std::size_t page_bytes_ = 0;
  BatchBuilder gathered_;
  Reservation memory_;
};

}  // namespace jaldi
