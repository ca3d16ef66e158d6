#include "runtime/memory/memory_budget.h"

#include <algorithm>
#include <utility>

#include "runtime/memory/warm_cache.h"

namespace jaldi {

MemoryBudget::MemoryBudget(std::size_t limit) : limit_(limit), cache_(std::make_unique<WarmCache>(*this)) {}

MemoryBudget::~MemoryBudget() = default;

void MemoryBudget::add_evictable(Evictable& holder) {
  const std::scoped_lock lock(evictables_mutex_);
  evictables_.insert(&holder);
}

void MemoryBudget::remove_evictable(Evictable& holder) {
  const std::scoped_lock lock(evictables_mutex_);
  evictables_.erase(&holder);
}

bool MemoryBudget::try_take(std::size_t bytes) {
  if (take_if_free(bytes)) return true;
  if (bytes > limit_) return false;
  const std::scoped_lock lock(evictables_mutex_);
  for (Evictable* holder : evictables_) {
    if (take_if_free(bytes)) return true;
    const std::size_t wanted = used_ + bytes;
    // A little more than is missing, so that the next reservation does not evict again.
    holder->evict(wanted - std::min(wanted, limit_) + limit_ / 32);
  }
  return take_if_free(bytes);
}

void MemoryBudget::take(std::size_t bytes) { note_growth(used_ += bytes); }

bool MemoryBudget::take_if_free(std::size_t bytes) {
  std::size_t used = used_;
  do {
    if (used > limit_ || bytes > limit_ - used) return false;
  } while (!used_.compare_exchange_weak(used, used + bytes));
  note_growth(used + bytes);
  return true;
}

void MemoryBudget::note_growth(std::size_t used) {
  std::size_t peak = peak_;
  while (used > peak && !peak_.compare_exchange_weak(peak, used)) {
  }
  cache_->yield();
}

Reservation::Reservation(Reservation&& other) noexcept
    : budget_(other.budget_), size_(std::exchange(other.size_, 0)) {}

Reservation& Reservation::operator=(Reservation&& other) noexcept {
  std::swap(budget_, other.budget_);
  std::swap(size_, other.size_);
  return *this;
}

bool Reservation::try_resize(std::size_t bytes) {
  if (bytes <= size_) {
    resize(bytes);
    return true;
  }
  if (!budget_->try_take(bytes - size_)) return false;
  size_ = bytes;
  return true;
}

void Reservation::resize(std::size_t bytes) {
  if (bytes > size_) budget_->take(bytes - size_);
  if (bytes < size_) budget_->give_back(size_ - bytes);
  size_ = bytes;
}

}  // namespace jaldi
