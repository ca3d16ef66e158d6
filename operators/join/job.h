#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "operators/pipeline/stage.h"

namespace jaldi {

/// Short pieces of work that any threads may run in any order.
struct Job {
  std::size_t pieces = 0;
  std::function<void(std::size_t piece)> run;
};

/// Jobs that run one after the other. Each is made only when the one before has ended.
class JobSequence {
 public:
  void add(std::function<Job()> make_job) { waiting_.push_back(std::move(make_job)); }
  /// Adds a step that is too short to share out.
  void add_step(std::function<void()> step);

  /// The next job that is worth several threads, having run those before it; nothing once all are done.
  std::optional<Round> next_round();
  /// Runs one piece on this thread. False once all are done.
  bool run_piece();

 private:
  Job take_job();

  std::deque<std::function<Job()>> waiting_;
  Job current_;
  std::size_t next_piece_ = 0;
};

/// Adds jobs that sum `weight(begin, end)` over blocks of `count` items, and then call
/// `assign(begin, end, weight of all earlier items)` for each block.
void add_prefix_sum(JobSequence& jobs, std::function<std::size_t()> count,
                    std::function<std::size_t(std::size_t, std::size_t)> weight,
                    std::function<void(std::size_t, std::size_t, std::size_t)> assign);

/// Calls `run(begin, end)` for blocks of `count` cheap items.
Job job_over_blocks(std::size_t count, std::function<void(std::size_t begin, std::size_t end)> run);

}  // namespace jaldi
