#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "tools/api/steps/user_step.h"

namespace jaldi {

/// One copy of the user's code, with what it has emitted. An operator may pass on only one batch a call,
/// while the code may emit any number, so they wait here. Not thread-safe: drivers that share one hold
/// `mutex`.
class Instance {
 public:
  Instance(const UserStep& step, const TaskInfo& task);
  ~Instance();

  /// Calls `action(worker)`.
  template <typename Action>
  decltype(auto) call(const Action& action) {
    if (step_.recipe.is_irreversible) step_.vertex.forbid_retries();
    return step_.call([&] { return action(*worker_); });
  }
  void abort() noexcept { worker_->abort(); }
  /// From now on, counters are the vertex's.
  void outlive_task() { counters_ = &step_.vertex.counters; }

  /// Makes batches of the rows that do not fill one.
  void flush();
  [[nodiscard]] std::size_t waiting() const { return queue_.size(); }
  /// Passes on the first batch that waits, if any does.
  void send(Emitter& out);

  std::mutex mutex;

 private:
  class EdgeOutlet;
  /// The position of an outgoing edge, or nothing for all.
  using Address = std::optional<std::size_t>;

  EdgeOutlet& outlet(Address address);

  const UserStep& step_;
  Counters* counters_;
  const api::Task task_;
  std::map<Address, std::unique_ptr<EdgeOutlet>> outlets_;
  std::deque<std::pair<Address, Batch>> queue_;
  std::unique_ptr<api::detail::Worker> worker_;
};

}  // namespace jaldi
