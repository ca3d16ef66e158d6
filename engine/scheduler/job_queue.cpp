#include "engine/scheduler/job_queue.h"

#include <boost/core/yield_primitives.hpp>
#include <utility>

namespace jaldi {
namespace {

// Jobs that follow each other faster than this take longer on two threads than on one: handing over the lock
// and the cache lines costs more than the work.
constexpr std::chrono::microseconds kWatchTime{6};
constexpr std::uint32_t kTinyJobsPerWatch = 2;

}  // namespace

JobQueue::Unlocked::Unlocked(JobQueue& queue) : queue_(queue) {
  // Other threads are woken only here, so a job that adds its successor and returns hands it this thread.
  queue_.post_runners();
  queue_.mutex_.unlock();
}

std::vector<JobQueue::Failure> JobQueue::run() {
  std::unique_lock lock(mutex_);
  post_runners();
  all_returned_.wait(lock, [this] { return runners_ == 0; });
  has_failed_ = false;
  return std::exchange(failures_, {});
}

void JobQueue::fail(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  record({.error = std::move(failure)});
}

void JobQueue::record(Failure failure) {
  has_failed_ = true;
  failures_.push_back(std::move(failure));
}

void JobQueue::post_runners() {
  while (!has_failed() && posted_runners_ < ready_.size() && runners_ < pool_.size()) {
    pool_.post([this] { serve(); });
    ++posted_runners_;
    ++runners_;
  }
}

void JobQueue::wait_while_jobs_are_tiny(Clock::time_point deadline) {
  for (auto now = Clock::now(); now < deadline;) {
    const std::uint32_t before = started_jobs_;
    for (const auto end = now + kWatchTime; now < end; now = Clock::now()) boost::core::sp_thread_pause();
    if (started_jobs_ - before < kTinyJobsPerWatch) return;
  }
}

void JobQueue::serve() {
  const auto deadline = Clock::now() + kTimeSlice;
  wait_while_jobs_are_tiny(deadline);
  const std::lock_guard lock(mutex_);
  --posted_runners_;
  Owner owner;
  try {
    while (!has_failed() && !ready_.empty()) {
      const Job job = std::move(ready_.front());
      ready_.pop_front();
      started_jobs_.store(started_jobs_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
      owner = job.owner;
      job.work();
      if (Clock::now() >= deadline) break;
    }
  } catch (...) {
    record({owner, std::current_exception()});
  }
  --runners_;
  try {
    post_runners();
  } catch (...) {
    record({.error = std::current_exception()});
  }
  if (runners_ == 0) all_returned_.notify_one();
}

}  // namespace jaldi
