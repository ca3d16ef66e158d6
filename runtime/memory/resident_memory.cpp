#include "runtime/memory/resident_memory.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "runtime/memory/allocator.h"

namespace jaldi {
namespace {

constexpr std::chrono::milliseconds kCheckInterval{2};
constexpr std::size_t kLeastGrowth = std::size_t{8} << 20;

std::size_t resident_bytes() {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGE_SIZE);
}

}  // namespace

void ResidentMemoryWatch::check() {
  const auto now = std::chrono::steady_clock::now();
  auto due = next_check_.load(std::memory_order_relaxed);
  if (now < due || !next_check_.compare_exchange_strong(due, now + kCheckInterval)) return;
  if (resident_bytes() <= threshold_) return;
  return_free_memory();
  // What is left is in use, maybe by others in the process, so only further growth is worth another try.
  threshold_ = std::max(limit_, resident_bytes() + std::max(kLeastGrowth, limit_ / 16));
}

}  // namespace jaldi
