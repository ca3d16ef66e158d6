#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>

namespace jaldi {

/// Keeps the process's resident memory near a limit. The allocator holds on to what is freed, which is fast,
/// so that goes back to the system only when the limit is passed. Thread-safe.
class ResidentMemoryWatch {
 public:
  explicit ResidentMemoryWatch(std::size_t limit) : limit_(limit), threshold_(limit) {}

  /// Cheap enough to call after every batch.
  void check();

 private:
  const std::size_t limit_;
  std::atomic<std::size_t> threshold_;
  std::atomic<std::chrono::steady_clock::time_point> next_check_{};
};

}  // namespace jaldi
