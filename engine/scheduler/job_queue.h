#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "runtime/thread_pool.h"

namespace jaldi {

class TaskRun;
class VertexRun;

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
  /// Whose work a job is: it answers for the job's failure, and takes the job along when it is discarded.
  struct Owner {
    VertexRun* vertex = nullptr;
    TaskRun* task = nullptr;
  };
  struct Job {
    Owner owner;
    std::function<void()> work;
  };
  struct Failure {
    Owner owner;
    std::exception_ptr error;
  };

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

  /// Blocks until no job is left, or until one has failed and the running ones have returned. The other jobs
  /// then stay for the next call. Returns the failures since the last one, oldest first.
  [[nodiscard]] std::vector<Failure> run();
  /// For any thread that is not running a job. The failure has no owner.
  void fail(std::exception_ptr failure);
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }
  /// Whether running jobs should add their successors and return.
  [[nodiscard]] bool has_failed() const { return has_failed_.load(std::memory_order_relaxed); }

  /// With the lock. An urgent job is short, and goes ahead of the others.
  void add(Job job) { ready_.push_back(std::move(job)); }
  void add_urgent(Job job) { ready_.push_front(std::move(job)); }
  void drop_if(const std::function<bool(const Job&)>& is_dropped) { std::erase_if(ready_, is_dropped); }

 private:
  void post_runners();
  void serve();
  /// Called by a runner that is about to join others.
  void wait_while_jobs_are_tiny(Clock::time_point deadline);
  void record(Failure failure);

  ThreadPool& pool_;
  std::mutex mutex_;
  std::condition_variable all_returned_;
  std::deque<Job> ready_;
  std::size_t runners_ = 0;
  // Those of them that are still waiting for a thread.
  std::size_t posted_runners_ = 0;
  std::atomic<std::uint32_t> started_jobs_ = 0;
  std::vector<Failure> failures_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace jaldi
