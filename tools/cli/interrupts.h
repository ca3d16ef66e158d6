#pragma once

#include <atomic>
#include <thread>

#include "planner/session/session.h"

namespace jaldi {

/// While it lives, Ctrl-C and SIGTERM cancel the session's statement, so that it cleans up after itself.
/// Create it before any other thread starts.
class CancelOnInterrupt {
 public:
  explicit CancelOnInterrupt(Session& session);
  ~CancelOnInterrupt();

  /// While it lives, the signals end the process as usual: there is nothing to clean up, as at a prompt.
  class Idle {
   public:
    explicit Idle(CancelOnInterrupt& owner) : owner_(owner) { owner_.is_idle_ = true; }
    ~Idle() { owner_.is_idle_ = false; }

   private:
    CancelOnInterrupt& owner_;
  };

 private:
  std::atomic<bool> is_idle_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::thread watcher_;
};

}  // namespace jaldi
