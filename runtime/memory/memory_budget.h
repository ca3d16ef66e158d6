#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <unordered_set>

namespace jaldi {

class WarmCache;

/// Holds memory that any thread may take back, such as pages queued on an edge.
class Evictable {
 public:
  virtual ~Evictable() = default;
  /// Frees about `bytes` if it can, and returns how many it freed. It must not try to reserve.
  virtual std::size_t evict(std::size_t bytes) = 0;
};

/// The one limit that everything which holds rows shares. Thread-safe, and it never waits.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t limit);
  ~MemoryBudget();

  [[nodiscard]] std::size_t limit() const { return limit_; }
  [[nodiscard]] std::size_t used() const { return used_; }
  [[nodiscard]] std::size_t peak() const { return peak_; }
  /// What it holds does not count as used.
  [[nodiscard]] WarmCache& cache() const { return *cache_; }

  void add_evictable(Evictable& holder);
  /// Returns once no thread is evicting from `holder`.
  void remove_evictable(Evictable& holder);

  /// Evicts if need be, so call it without holding a lock that an Evictable takes.
  [[nodiscard]] bool try_take(std::size_t bytes);
  void take(std::size_t bytes);
  void give_back(std::size_t bytes) { used_ -= bytes; }

 private:
  bool take_if_free(std::size_t bytes);
  void note_growth(std::size_t used);

  const std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
  std::atomic<std::size_t> peak_ = 0;
  std::mutex evictables_mutex_;
  std::unordered_set<Evictable*> evictables_;
  const std::unique_ptr<WarmCache> cache_;
};

/// One owner's share of a budget, given back on destruction. Not thread-safe.
class Reservation {
 public:
  explicit Reservation(MemoryBudget& budget) : budget_(&budget) {}
  Reservation(Reservation&& other) noexcept;
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation() { resize(0); }

  /// False if the budget is spent: the owner should spill. Shrinking always succeeds.
  [[nodiscard]] bool try_resize(std::size_t bytes);
  /// Succeeds even past the limit, for the least that an owner needs to make progress.
  void resize(std::size_t bytes);
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  MemoryBudget* budget_;
  std::size_t size_ = 0;
};

/// The machine's memory, or its cgroup's limit if that is lower.
std::size_t machine_memory();

}  // namespace jaldi
