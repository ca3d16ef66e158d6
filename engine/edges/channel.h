#pragma once

#include <list>
#include <vector>

#include "engine/edges/page.h"
#include "engine/scheduler/job_queue.h"

namespace jaldi {

/// The pages that one task has yet to read from one edge. It is guarded by the run's lock.
///
/// It pushes back on writers only while it is being read. Its reader then either works or waits for room
/// further downstream, and the last vertex never waits for room, so some driver can always run.
class Channel {
 public:
  using Job = JobQueue::Job;

  struct Load {
    std::size_t pages = 0;
    std::size_t bytes = 0;
  };

  explicit Channel(JobQueue& jobs) : jobs_(&jobs) {}

  /// Whether a reader has yet to come.
  [[nodiscard]] bool is_unread() const { return state_ == State::kUnread; }
  [[nodiscard]] bool is_closed() const { return state_ == State::kClosed; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  // For writers.
  void put(PagePtr page);
  [[nodiscard]] bool is_full() const { return state_ == State::kReading && has_reached(capacity_); }
  /// Adds `job` to the run's once the channel is half empty, or closed.
  void wait_for_room(Job job) { writers_.push_back(std::move(job)); }
  /// No more pages will come.
  void end();
  /// Shares the pages of `other`, before anyone reads either.
  void append(const Channel& other);
  [[nodiscard]] const std::list<PagePtr>& pages() const { return pages_; }
  /// Removes the pages that have only this key, before anyone reads.
  std::vector<PagePtr> withdraw(const HotKey& key);

  // For readers.
  void begin_reading(Load capacity);
  /// While its reader waits for another channel, it holds no writer back, and its pages queue as if unread.
  void pause();
  void resume();
  [[nodiscard]] bool is_empty() const { return pages_.empty(); }
  [[nodiscard]] bool is_exhausted() const { return is_closed() || (has_ended_ && pages_.empty()); }
  /// Moves the next page to `pages`, or several if together they have at most `most_rows` rows.
  void take(std::vector<PagePtr>& pages, std::size_t most_rows);
  /// Adds `job` to the run's once there is a page, or there will be none.
  void wait_for_page(Job job) { readers_.push_back(std::move(job)); }
  [[nodiscard]] bool has_idle_reader() const { return !readers_.empty(); }
  /// Drops the pages that are here, and all that follow.
  void close();

 private:
  enum class State { kUnread, kReading, kClosed };

  [[nodiscard]] bool has_reached(Load load) const {
    return pages_.size() >= load.pages || bytes_ >= load.bytes;
  }
  void wake(std::vector<Job>& waiters);

  JobQueue* jobs_;
  State state_ = State::kUnread;
  bool has_ended_ = false;
  // Unlike a deque, an empty list allocates nothing, and most channels of a wide vertex are empty.
  std::list<PagePtr> pages_;
  std::size_t bytes_ = 0;
  Load capacity_;
  std::vector<Job> readers_;
  std::vector<Job> writers_;
};

}  // namespace jaldi
