#pragma once

#include <map>
#include <vector>

#include "engine/run_report.h"
#include "engine/scheduler/timeline.h"

namespace jaldi {

/// What is remembered of a vertex across its reruns: its attempts, their figures and their failures.
/// It is guarded by the run's lock.
class VertexLedger {
 public:
  VertexLedger(std::size_t vertex, Timeline& timeline) : vertex_(vertex), timeline_(timeline) {}

  [[nodiscard]] std::size_t vertex() const { return vertex_; }
  /// How often the vertex has been made anew.
  [[nodiscard]] std::size_t restarts() const { return restarts_; }

  void note_start();
  void note_end();
  /// Discards the attempts that had succeeded. None may be running.
  void note_restart();

  /// The record that the attempt keeps until close().
  [[nodiscard]] AttemptReport launch(TaskId task);
  void count_rows(AttemptReport& attempt, std::uint64_t in, std::uint64_t out);
  /// The calling thread has worked since `start`. Returns for how long.
  std::chrono::nanoseconds count_work(TaskId task, std::chrono::nanoseconds start);
  void close(TaskId task, AttemptReport attempt, AttemptOutcome outcome);
  /// Returns how often the task has failed now. Failures of the vertex as a whole have no task.
  std::size_t count_failure(TaskId task);

  /// With the figures that are kept here.
  [[nodiscard]] VertexProgress progress() const;
  /// Adds its attempts to `totals`. Call it once.
  [[nodiscard]] VertexReport take_report(CounterValues counters, CounterValues& totals);

 private:
  const std::size_t vertex_;
  Timeline& timeline_;
  VertexReport report_;
  bool has_started_ = false;
  std::size_t restarts_ = 0;
  // By task.
  std::vector<std::uint32_t> launches_;
  std::map<TaskId, std::size_t> failures_;
  std::size_t all_failures_ = 0;
};

}  // namespace jaldi
