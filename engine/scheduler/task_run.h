#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <optional>

#include "engine/processor.h"
#include "engine/scheduler/driver_run.h"
#include "engine/scheduler/vertex_run.h"

namespace jaldi {

/// One attempt at a task, or a vertex's shared phases: it steps through the phases and gives each its
/// drivers. It is guarded by the run's lock.
class TaskRun {
 public:
  /// Adds the job that starts it.
  TaskRun(VertexRun& vertex, TaskId id);

  /// Makes it end as soon as its drivers' current calls return.
  void stop();
  /// For any thread.
  [[nodiscard]] bool is_stopped() const { return is_stopped_.load(std::memory_order_relaxed); }

  [[nodiscard]] AttemptReport& record() { return record_; }
  [[nodiscard]] const Counters& counters() const { return counters_; }
  [[nodiscard]] AttemptOutput& output() { return output_; }
  /// Whether another attempt could take its place without any other vertex noticing.
  [[nodiscard]] bool is_isolated() const;

  // For its drivers.
  [[nodiscard]] VertexRun& vertex() const { return vertex_; }
  [[nodiscard]] TaskId id() const { return id_; }
  [[nodiscard]] const Phase& phase() const { return *phase_; }
  /// Null if the phase has no input.
  [[nodiscard]] Channel* input() const { return input_; }
  void close_input();
  /// The one that its driver has asked for, if any.
  [[nodiscard]] SideInput* wanted_side_input() const;
  /// Opens it if need be.
  Channel& side_input(std::size_t input);
  /// Leaves `job` with one of its inputs. The others must not hold back a producer that this one needs.
  void wait_for_page(Channel& channel, JobQueue::Job job);
  /// The input whose pages a driver reads at present.
  [[nodiscard]] std::size_t input_in_hand() const;
  /// Adds drivers while there is work and a thread for them.
  void recruit();
  /// Destroys the driver, and maybe this task.
  void end_driver(const DriverRun& driver);

 private:
  void advance();
  std::optional<Phase> next_phase();
  void begin_phase();
  [[nodiscard]] std::size_t driver_limit() const;
  void add_driver();

  VertexRun& vertex_;
  const TaskId id_;
  AttemptReport record_;
  Counters counters_;
  AttemptOutput output_;
  bool has_read_pipeline_ = false;
  std::atomic<bool> is_stopped_ = false;
  std::unique_ptr<Task> task_;
  std::optional<Phase> phase_;
  Channel* input_ = nullptr;
  std::map<std::size_t, Channel*> side_inputs_;
  std::list<DriverRun> drivers_;
  // Once a driver has ended, a new one would find nothing to do.
  bool is_winding_down_ = false;
};

}  // namespace jaldi
