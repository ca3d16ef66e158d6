#pragma once

#include <span>
#include <vector>

#include "engine/scheduler/retention.h"
#include "engine/scheduler/vertex_run.h"

namespace jaldi {

/// Decides what a failure costs: one attempt, some vertices or the run. It works while no job is running, and
/// with the run's lock, so nothing that it discards is in use.
class Recovery {
 public:
  Recovery(RunContext& run, Retention& retention);

  /// Readies the run to go on, or throws the Error that ends it.
  void recover(std::span<const JobQueue::Failure> failures);

 private:
  struct Fault {
    /// The one to blame, and to rerun.
    VertexRun* vertex;
    /// Null if it is the vertex as a whole, or its output.
    TaskRun* attempt;
    bool is_lost_page;
    Error error;
  };

  static Fault diagnose(const JobQueue::Failure& failure);
  [[nodiscard]] std::vector<Fault> find_faults(std::span<const JobQueue::Failure> failures) const;
  void charge(const Fault& fault) const;
  void rerun(std::span<VertexRun* const> culprits);

  RunContext& run_;
  Retention& retention_;
  const std::size_t max_attempts_;
};

}  // namespace jaldi
