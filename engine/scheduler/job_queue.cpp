#include "engine/scheduler/job_queue.h"

#include <utility>

namespace jaldi {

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

void JobQueue::serve() {
  const std::lock_guard lock(mutex_);
  --posted_runners_;
  const auto deadline = Clock::now() + kTimeSlice;
  Owner owner;
  try {
    while (!has_failed() && !ready_.empty()) {
      const Job job = std::move(ready_.front());
      ready_.pop_front();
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
