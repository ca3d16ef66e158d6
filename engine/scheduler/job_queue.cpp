#include "engine/scheduler/job_queue.h"

namespace jaldi {

JobQueue::Unlocked::Unlocked(JobQueue& queue) : queue_(queue) {
  // Other threads are woken only here, so a job that adds its successor and returns hands it this thread.
  queue_.post_runners();
  queue_.mutex_.unlock();
}

void JobQueue::run(Job first) {
  std::unique_lock lock(mutex_);
  add(std::move(first));
  post_runners();
  all_returned_.wait(lock, [this] { return runners_ == 0; });
  ready_.clear();
  if (failure_) std::rethrow_exception(failure_);
}

void JobQueue::fail(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  record(std::move(failure));
}

void JobQueue::record(std::exception_ptr failure) {
  if (!failure_) failure_ = std::move(failure);
  has_failed_ = true;
}

void JobQueue::post_runners() {
  while (!failure_ && posted_runners_ < ready_.size() && runners_ < pool_.size()) {
    pool_.post([this] { serve(); });
    ++posted_runners_;
    ++runners_;
  }
}

void JobQueue::serve() {
  const std::lock_guard lock(mutex_);
  --posted_runners_;
  const auto deadline = Clock::now() + kTimeSlice;
  try {
    while (!failure_ && !ready_.empty()) {
      const Job job = std::move(ready_.front());
      ready_.pop_front();
      job();
      if (Clock::now() >= deadline) break;
    }
  } catch (...) {
    record(std::current_exception());
  }
  --runners_;
  try {
    post_runners();
  } catch (...) {
    record(std::current_exception());
  }
  if (runners_ == 0) all_returned_.notify_one();
}

}  // namespace jaldi
