#pragma once

#include <condition_variable>
#include <functional>
#include <list>

#include "runtime/resources.h"

namespace jaldi {

/// Lets statements start in the order in which they came, as the memory budget can carry them. Thread-safe.
class Admission {
 public:
  explicit Admission(const Resources& resources);

  /// A statement runs while this lives.
  class Ticket {
   public:
    /// Waits, and meanwhile calls `check` now and then, which may throw.
    Ticket(Admission& admission, const std::function<void()>& check);
    Ticket(const Ticket&) = delete;
    ~Ticket();

   private:
    Admission& admission_;
  };

 private:
  [[nodiscard]] bool has_room() const;

  const MemoryBudget& memory_;
  std::size_t most_running_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t running_ = 0;
  std::list<const Ticket*> waiting_;
};

}  // namespace jaldi
