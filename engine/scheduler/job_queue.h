#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

#include "runtime/thread_pool.h"

namespace jaldi {

using Clock = std::chrono::steady_clock;

/// How long work keeps its thread, and so its cache, before other work gets a turn.
inline constexpr std::chrono::milliseconds kTimeSlice{2};

/// The work of one run that is ready to go, and the one lock over the run's vertices, tasks and edges.
///
/// A job runs with that lock held, and gives it up with Unlocked for anything slow. It never waits: it
/// leaves a job with whatever it needs, to be added when that is there. The queue has at most one runner a
/// thread in the pool, and each goes to the back after a time slice, so runs share a pool evenly.
class JobQueue {
 public:
  using Job = std::function<void()>;

  /// Lets go of the lock for its lifetime. Only a job may make one.
  class Unlocked {
   public:
    explicit Unlocked(JobQueue& queue);
    ~Unlocked() { queue_.mutex_.lock(); }
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;

   private:
    JobQueue& queue_;
  };

  explicit JobQueue(ThreadPool& pool) : pool_(pool) {}

  /// Blocks until no job is left, or until one has failed and the running ones have returned. Then it throws
  /// that failure.
  void run(Job first);
  /// For any thread that is not running a job. Only the first failure is kept.
  void fail(std::exception_ptr failure);
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }
  [[nodiscard]] bool has_failed() const { return has_failed_.load(std::memory_order_relaxed); }

  /// For jobs. An urgent job is short, and goes ahead of the others.
  void add(Job job) { ready_.push_back(std::move(job)); }
  void add_urgent(Job job) { ready_.push_front(std::move(job)); }

 private:
  void post_runners();
  void serve();
  void record(std::exception_ptr failure);

  ThreadPool& pool_;
  std::mutex mutex_;
  std::condition_variable all_returned_;
  std::deque<Job> ready_;
  std::size_t runners_ = 0;
  // Those of them that are still waiting for a thread.
  std::size_t posted_runners_ = 0;
  std::exception_ptr failure_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace jaldi
