#pragma once

#include <mutex>

#include "engine/dag_run.h"
#include "planner/session/session.h"

namespace jaldi {

/// Tells a listener of one run's rows and progress, one call at a time.
class RunObserver {
 public:
  explicit RunObserver(StatementListener& listener) : listener_(listener) {}

  void pass_rows(const Batch& rows);
  void pass_message(const std::string& text);
  /// As DagRun::run(), with what the listener asks for. `commit` may use the listener.
  RunReport run(DagRun& run, const std::function<void()>& commit);

 private:
  RunReport run_with_progress(DagRun& run, std::chrono::milliseconds interval,
                              const std::function<void()>& commit);

  StatementListener& listener_;
  std::mutex mutex_;
};

}  // namespace jaldi
