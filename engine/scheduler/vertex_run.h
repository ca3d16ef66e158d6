#pragma once

#include <list>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/edges/edge_run.h"
#include "engine/edges/output_writer.h"
#include "engine/registry.h"
#include "engine/scheduler/failure.h"
#include "engine/scheduler/run_context.h"
#include "engine/scheduler/vertex_ledger.h"

namespace jaldi {

class TaskRun;

/// One vertex in one run: it decides when the vertex and each of its tasks start and stop. It is guarded by
/// the run's lock. Its neighbours' calls only note what is wanted and add a job, so no call runs along a
/// path.
class VertexRun {
 public:
  VertexRun(std::string name, RunContext& run, VertexLedger& ledger);
  ~VertexRun();

  // Before the run.
  static void connect(VertexRun& producer, EdgeRun& edge, VertexRun& consumer);
  void fix_task_count(std::size_t tasks) { set_layout(layout_.emplace(tasks)); }
  /// The vertex gets the layout that the SCATTER_GATHER inputs of `chooser`, maybe itself, call for.
  void follow(VertexRun& chooser);
  /// Its tasks wait for its SCATTER_GATHER inputs to end, so that their hot keys can be split.
  void fix_task_count_but_not_layout(std::size_t tasks);
  void set_processor(Registry::ProcessorFactory factory, std::string payload);

  void want_all_tasks();
  /// Asks for all tasks if it has no outputs.
  void start_if_sink();
  [[nodiscard]] VertexProgress progress() const;

  // For its tasks.
  [[nodiscard]] RunContext& run() const { return run_; }
  [[nodiscard]] VertexLedger& ledger() const { return ledger_; }
  [[nodiscard]] Processor& processor() const { return *processor_; }
  [[nodiscard]] std::size_t task_count() const { return tasks_.size(); }
  [[nodiscard]] bool has_unstarted_tasks() const { return unfinished_tasks_ > active_.size(); }
  /// The number of drivers that a task should have for all threads to be busy.
  [[nodiscard]] std::size_t threads_per_task() const;
  /// A writer for one driver. Those of shared phases have no outputs.
  [[nodiscard]] OutputWriter make_writer(TaskId task, AttemptOutput& attempt) const;
  [[nodiscard]] const EdgeRun& input_edge(std::size_t input) const { return *inputs_[input].edge; }
  /// Sends the writer's pages on their way.
  void deliver(OutputWriter& writer, TaskRun* task);
  /// Starts the producer if need be. Throws kInvalid if the task may not read that input.
  Channel& open_input(TaskId task, std::size_t input, std::size_t drivers);
  void close_input(TaskId task, std::size_t input);
  /// Destroys the task.
  void end_task(TaskId task);

  /// Calls `work` without the run's lock, on the account of the vertex and of `task`, which may be null.
  template <typename Work>
  void work_unlocked(TaskRun* task, const Work& work) {
    const auto start = run_.timeline.now();
    try {
      const JobQueue::Unlocked unlocked(run_.jobs);
      work();
    } catch (...) {
      count_work(task, start);
      rethrow_as_error(title());
    }
    count_work(task, start);
  }

  // After a failure, while no job runs.
  [[nodiscard]] std::string title() const { return "vertex '" + context_.name + "'"; }
  [[nodiscard]] VertexRun& producer(std::size_t input) const { return *inputs_[input].producer; }
  /// The vertices that must be rerun if this one is.
  [[nodiscard]] std::vector<VertexRun*> dependents() const;
  /// Destroys a failed attempt and its jobs, and starts another. False if the vertex must be rerun instead.
  [[nodiscard]] bool retry(TaskRun& failed);
  /// The steps of a rerun, after drop_tasks() and abort(). All its vertices take each before the next.
  void reset();
  void reconnect();
  void resume();

  // After the run.
  [[nodiscard]] bool is_done() const { return state_ == State::kDone; }
  void prepare_commit();
  void commit();
  /// Destroys the attempts that are running, whose jobs must be gone.
  void drop_tasks();
  void abort() noexcept;
  [[nodiscard]] VertexReport take_report(CounterValues& totals);

 private:
  enum class State {
    kIdle,      // Nobody has asked for its rows.
    kAwaiting,  // The producers of its persisted inputs run.
    kSharing,   // Its shared phases run.
    kSizing,    // It waits for its task count.
    kRunning,
    kStopping,  // Nobody wants its rows any more; its tasks wind down.
    kEnding,    // Its last rows are sent, and its processor is released.
    kDone,
  };
  enum class TaskState : std::uint8_t { kIdle, kWanted, kActive, kDone };
  struct Input {
    EdgeRun* edge;
    VertexRun* producer;
  };

  template <typename Work>
  void blame(const Work& work) const {
    try {
      work();
    } catch (...) {
      rethrow_as_error(title());
    }
  }

  void count_work(TaskRun* task, std::chrono::nanoseconds start);

  void make_processor();
  void add_urgent_job(std::function<void()> work);
  void destroy_attempt(TaskRun& attempt, AttemptOutcome outcome);

  void start();
  void begin_sharing_if_ready();
  void want_task(std::size_t task);
  void begin_sizing();
  void count_input(const EdgeRun& edge);
  void count_output(const EdgeRun& edge);
  void on_input_ended(const EdgeRun& edge);
  void choose_layout_if_known();
  void set_layout(const TaskLayout& layout);
  void begin_tasks();
  void admit_tasks();
  std::optional<std::size_t> next_wanted_task();
  void retire_task(std::size_t task);

  void drop_unread_tasks();
  void on_output_closed(const EdgeRun& edge);
  void drop_task_if_unread(std::size_t task);
  void close_whole_input(const Input& input);
  void stop();
  void end_if_finished();
  void end();

  RunContext& run_;
  VertexLedger& ledger_;
  Counters counters_;
  VertexContext context_;
  Registry::ProcessorFactory factory_;
  std::string payload_;
  std::unique_ptr<Processor> processor_;
  bool is_released_ = false;
  bool is_committed_ = false;

  std::vector<Input> inputs_;
  std::vector<EdgeRun*> outputs_;
  std::vector<VertexRun*> consumers_;
  std::size_t open_outputs_ = 0;
  // The open outputs that do not feed task by task: while there is one, every task is needed.
  std::size_t open_wide_outputs_ = 0;

  VertexRun* chooser_ = nullptr;
  std::vector<VertexRun*> followers_;
  // If it is its own chooser although its count is fixed.
  std::size_t pinned_tasks_ = 0;
  // If it is fixed, or this vertex has chosen it.
  std::optional<TaskLayout> layout_;
  std::size_t unended_shuffles_ = 0;
  std::size_t unended_persisted_inputs_ = 0;

  State state_ = State::kIdle;
  std::unique_ptr<TaskRun> shared_phases_;
  std::vector<TaskState> tasks_;
  std::unordered_map<std::size_t, std::unique_ptr<TaskRun>> active_;
  std::size_t unfinished_tasks_ = 0;
  // Tasks that a ONE_TO_ONE consumer waits for. They go before the others, which start in order.
  std::list<std::size_t> wanted_;
  bool wants_all_ = false;
  std::size_t next_task_ = 0;
};

}  // namespace jaldi
