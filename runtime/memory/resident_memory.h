#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "runtime/memory/memory_budget.h"

namespace jaldi {

/// Keeps what the process's resident memory grows by near a budget's limit. The allocator holds on to what is
/// freed, which is fast, so that goes back to the system only when the limit is near. What is then still
/// resident without a reservation, such as scans' buffers and gaps between blocks, is charged to the budget.
/// Thread-safe.
class ResidentMemoryWatch {
 public:
  explicit ResidentMemoryWatch(MemoryBudget& budget);

  /// Cheap enough to call after every batch.
  void check();

 private:
  [[nodiscard]] std::size_t growth() const;
  [[nodiscard]] std::size_t unreserved(std::size_t growth) const;

  MemoryBudget& budget_;
  std::atomic<std::chrono::steady_clock::time_point> next_check_{};
  std::mutex mutex_;
  std::size_t baseline_;
  std::size_t threshold_;
  Reservation charged_;
};

}  // namespace jaldi
