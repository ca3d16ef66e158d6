#include "runtime/memory/resident_memory.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "runtime/memory/allocator.h"
#include "runtime/memory/warm_cache.h"

namespace jaldi {
namespace {

constexpr std::chrono::milliseconds kCheckInterval{2};
/// After memory has been given back, only further growth is worth another try.
constexpr std::size_t kLeastGrowth = std::size_t{4} << 20;
/// The allocator's own steps are too coarse for a smaller budget.
constexpr std::size_t kLeastWatched = std::size_t{32} << 20;
constexpr std::size_t kLeastGrowthForHugePages = std::size_t{32} << 20;
constexpr std::size_t kLeastLimitForHugePages = std::size_t{1} << 30;

/// But for the cache, which looks after itself.
std::size_t resident_bytes(const MemoryBudget& budget) {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  const std::size_t resident = resident_pages * sysconf(_SC_PAGE_SIZE);
  return resident - std::min(resident, budget.cache().bytes());
}

/// Below the limit, since threads go on allocating while one of them gives memory back.
std::size_t first_threshold(const MemoryBudget& budget) {
  return std::max(budget.limit() / 8 * 7, kLeastWatched);
}

}  // namespace

ResidentMemoryWatch::ResidentMemoryWatch(MemoryBudget& budget)
    : budget_(budget),
      baseline_(resident_bytes(budget)),
      threshold_(first_threshold(budget)),
      charged_(budget) {
  if (baseline_ < threshold_ / 4) return;
  return_free_memory();
  baseline_ = resident_bytes(budget_);
}

std::size_t ResidentMemoryWatch::growth() const {
  return std::max(resident_bytes(budget_), baseline_) - baseline_;
}

std::size_t ResidentMemoryWatch::unreserved(std::size_t growth) const {
  return growth - std::min(growth, budget_.used() - charged_.size());
}

void ResidentMemoryWatch::check() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_check_.load(std::memory_order_relaxed)) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  next_check_ = now + kCheckInterval;
  std::size_t grown = growth();
  if (grown > kLeastGrowthForHugePages && budget_.limit() >= kLeastLimitForHugePages) prefer_huge_pages();
  if (grown <= threshold_) return charged_.resize(std::min(charged_.size(), unreserved(grown)));

  return_free_memory();
  grown = growth();
  const std::size_t limit = budget_.limit();
  threshold_ = std::max(first_threshold(budget_), grown + std::max(kLeastGrowth, limit / 32));
  if (limit < kLeastWatched) return;
  // Others in the process may be the cause, so half the budget is always left.
  charged_.resize(std::min(unreserved(grown), limit / 2));
}

}  // namespace jaldi
