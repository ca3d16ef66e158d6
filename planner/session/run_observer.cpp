#include "planner/session/run_observer.h"

#include <condition_variable>
#include <thread>

namespace jaldi {
namespace {

/// Returns false if it was told to stop first.
bool sleep_unless_stopped(std::chrono::milliseconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace

void RunObserver::pass_rows(const Batch& rows) {
  const std::scoped_lock lock(mutex_);
  listener_.on_rows(rows);
}

void RunObserver::pass_message(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  listener_.on_warning(text);
}

RunReport RunObserver::run(DagRun& run, const std::function<void()>& commit) {
  if (listener_.wants_time_slices()) run.record_time_slices();
  const auto interval = listener_.progress_interval();
  return interval ? run_with_progress(run, *interval, commit) : run.run(commit);
}

RunReport RunObserver::run_with_progress(DagRun& run, std::chrono::milliseconds interval,
                                         const std::function<void()>& commit) {
  const auto start = std::chrono::steady_clock::now();
  std::exception_ptr listener_failure;
  try {
    const std::jthread reporter([&](const std::stop_token& stop) {
      try {
        while (sleep_unless_stopped(interval, stop)) {
          const std::scoped_lock lock(mutex_);
          listener_.on_progress(run.progress(), std::chrono::steady_clock::now() - start);
        }
      } catch (...) {
        listener_failure = std::current_exception();
        run.cancel();
      }
    });
    // A run that was too far on to be cancelled has committed, and so has succeeded.
    return run.run([&] {
      const std::scoped_lock lock(mutex_);
      commit();
    });
  } catch (const Error& error) {
    if (listener_failure && error.code() == ErrorCode::kCancelled) std::rethrow_exception(listener_failure);
    throw;
  }
}

}  // namespace jaldi
