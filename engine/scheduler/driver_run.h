#pragma once

#include <memory>
#include <vector>

#include "engine/edges/output_writer.h"
#include "engine/processor.h"
#include "engine/scheduler/job_queue.h"

namespace jaldi {

class TaskRun;
class VertexRun;

/// Feeds one Driver and carries away what it emits. At any time it has exactly one job: running, ready, or
/// left with the channel that it waits for.
class DriverRun {
 public:
  /// Adds the job that starts it.
  explicit DriverRun(TaskRun& task);

 private:
  enum class State {
    kHungry,     // It needs a page.
    kPushing,    // It has input that the driver has not used up.
    kSated,      // The driver wants no more input.
    kFinishing,  // The driver emits what it held back.
    kEnded,
  };

  // With the run's lock.
  JobQueue::Job job();
  void resume();
  /// Returns false if there is nothing to do until a page arrives.
  bool fetch();
  bool fetch_side(Channel& channel);
  void end();

  // Without it.
  void work(Clock::time_point deadline, bool is_last_of_vertex);
  Batch load(std::vector<PagePtr>& pages);
  void call_driver();

  TaskRun& task_;
  VertexRun& vertex_;
  State state_;
  OutputWriter writer_;
  std::vector<PagePtr> pages_;
  std::vector<PagePtr> side_pages_;
  Batch input_;
  std::uint64_t rows_in_ = 0;
  std::unique_ptr<Driver> driver_;
};

}  // namespace jaldi
