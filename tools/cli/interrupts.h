#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/process/spawn.h"

namespace jaldi {

/// While it lives, Ctrl-C, SIGTERM and SIGHUP do not end the process but stop its work, which then cleans up
/// after itself. A closed pipe makes a write fail instead of raising SIGPIPE.
/// Thread-safe. Create it before any other thread starts.
class Interrupts {
 public:
  using StopWork = std::function<void(std::chrono::nanoseconds since_signal)>;

  /// From a signal until clear(), another thread calls `stop_work` every few milliseconds. So work
  /// that starts just after the signal is stopped too.
  explicit Interrupts(StopWork stop_work);
  ~Interrupts();

  /// The signal that has come, or 0.
  [[nodiscard]] int pending() const { return pending_; }
  /// Throws kCancelled if there is one.
  void check() const;
  /// Notes a signal of which the caller has learnt otherwise, and throws kCancelled.
  [[noreturn]] void raise(int signal);
  void clear();

  /// The result of a system call that may wait for ever. It is -1, with errno at EINTR, only if the call was
  /// still waiting while a signal was pending.
  ssize_t wait_in(const std::function<ssize_t()>& call);

 private:
  void watch();

  StopWork stop_work_;
  std::atomic<int> pending_ = 0;
  std::atomic<bool> is_closing_ = false;
  std::mutex stop_mutex_;
  std::mutex waiters_mutex_;
  std::vector<pthread_t> waiters_;
  std::thread watcher_;
};

}  // namespace jaldi
