#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/columns/batch.h"
#include "runtime/counters.h"
#include "runtime/resources.h"

// What a vertex does, as the engine sees it. A Processor makes Tasks; a Task is a sequence of Phases;
// a Phase is run by Drivers, at most one a thread. A processor never learns how its rows travel.

namespace jaldi {

enum class Demand {
  kMore,    ///< This input is used up.
  kAgain,   ///< More work is due: call again, with the same input.
  kEnough,  ///< No more input is wanted, or from finish(), nothing is left.
};

class Emitter {
 public:
  virtual ~Emitter() = default;
  /// Never blocks. Empty batches are dropped.
  virtual void emit(Batch batch) = 0;
};

/// A vertex's outgoing edges: emit() sends to all of them.
class Outputs : public Emitter {
 public:
  virtual void emit_to(std::size_t output, Batch batch) = 0;
};

/// One thread's share of a phase. Calls come one at a time, though not always from the same thread.
/// Each does a few milliseconds of work at most and emits about one batch: between calls the engine
/// applies back-pressure, notices cancellation and lets other work run.
class Driver {
 public:
  virtual ~Driver() = default;
  /// Takes a batch of the phase's input, which is borrowed until a call returns other than kAgain.
  /// kEnough ends the input for all drivers of the phase, and stops producers that nobody else reads.
  [[nodiscard]] virtual Demand push(const Batch& input, Outputs& out);
  /// Called once the input has ended, or at once if the phase has none, and again while it returns kAgain.
  [[nodiscard]] virtual Demand finish(Outputs& /*out*/) { return Demand::kEnough; }
};

/// An input that a task pulls from at its own pace, beside the input of its phase. It may last through
/// several phases, and only one driver at a time may use it.
struct SideInput {
  std::size_t input = 0;
  /// A driver sets this and returns kAgain. By its next call, it is clear again and `rows` holds the next
  /// rows: none at the end.
  bool is_wanted = false;
  Batch rows;
};

struct Phase {
  /// The input whose batches the engine deals out among the drivers. An input is read by at most one phase;
  /// one that no phase reads is dropped. With one driver, each producing driver's rows keep their order;
  /// but where the engine chooses the task count, a SCATTER_GATHER edge keeps it only among equal keys.
  std::optional<std::size_t> input;
  std::size_t max_drivers = std::numeric_limits<std::size_t>::max();
  /// Called at least once, but maybe never again, and maybe from several threads at once. So drivers
  /// claim their work from shared state instead of counting on their number.
  std::function<std::unique_ptr<Driver>()> make_driver;
  /// They belong to the Task.
  std::vector<SideInput*> side_inputs;
};

class Task {
 public:
  virtual ~Task() = default;
  /// Called when the task starts, and each time that a phase's drivers have all finished and been
  /// destroyed. Nothing ends the task.
  virtual std::optional<Phase> next_phase() = 0;
};

struct TaskInfo {
  std::size_t index = 0;
  std::size_t count = 1;
  /// How many attempts at this task came before.
  std::size_t attempt = 0;
  /// The attempt's own, which join the vertex's if it succeeds. They outlive the Task.
  Counters* counters = nullptr;
};

/// One vertex in one run. Constructing it must be cheap and leave no trace: it may never run.
///
/// After an Error that is kIo or kTransient, the engine runs the failed task again if discard() and its edges
/// allow. Otherwise it aborts this processor, and those that are pipelined with it, and makes them anew.
class Processor {
 public:
  virtual ~Processor() = default;
  /// Phases that run once, before any task, to build what all tasks share. They may read BROADCAST inputs,
  /// which tasks then cannot, and may not emit.
  virtual std::optional<Phase> next_shared_phase() { return std::nullopt; }
  /// May be called from several threads at once.
  virtual std::unique_ptr<Task> make_task(const TaskInfo& task) = 0;
  /// Undoes all that a failed attempt did to this processor and its output, once its Task is destroyed.
  /// Returns false if it cannot. No driver is running.
  [[nodiscard]] virtual bool discard(const TaskInfo& /*attempt*/) { return false; }
  /// Called after the last task has ended, or when no more of them are needed, to free what they shared.
  virtual void release() {}
  /// Does the part of commit() that may fail, in a way that abort() can undo. Called once, when all tasks of
  /// the DAG have succeeded.
  virtual void prepare_commit() {}
  /// Makes the vertex's effects final. Called once, and only when every vertex is prepared.
  virtual void commit() {}
  /// Removes what was not committed, after a failure or cancellation. No driver is running.
  virtual void abort() noexcept {}
};

struct InputInfo {
  std::string producer;
  bool is_broadcast = false;
  /// Whether it may be a SideInput, as a ONE_TO_ONE edge may if the vertex has no sorted edge and no group.
  bool can_be_pulled = false;
};

/// What a processor may know of its vertex. It outlives the processor.
struct VertexContext {
  std::string name;
  std::vector<InputInfo> inputs;
  /// The consumers' names.
  std::vector<std::string> outputs;
  const Resources& resources;
  Counters& counters;
  /// How many processors were made for this vertex before, and aborted.
  std::size_t attempt = 0;
  /// To be called before an effect that abort() cannot undo, such as rows reaching the client. From then on,
  /// any failure ends the run. Thread-safe and cheap.
  std::function<void()> forbid_retries = [] {};
};

/// Routes the rows of a SCATTER_GATHER edge. One driver owns it.
class Partitioner {
 public:
  virtual ~Partitioner() = default;
  /// Writes a partition below `count` for each of `rows` rows.
  virtual void partition(std::span<const Column> keys, std::size_t rows, std::uint32_t count,
                         std::uint32_t* partitions) = 0;
};

}  // namespace jaldi
