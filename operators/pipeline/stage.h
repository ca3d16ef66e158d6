#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/processor.h"

// A pipeline is a list of Stages, one for each Step. A Stage holds what the vertex's tasks share, a StageTask
// what one task's drivers share, and an Operator what one driver owns.

namespace jaldi {

class FileChanges;
class FunctionRegistry;

namespace proto {
class Dag;
class Write;
}  // namespace proto

/// Transforms a stream of batches. One driver owns it, so it needs no locks. Like a Driver's, its calls are
/// short.
class Operator {
 public:
  virtual ~Operator() = default;
  /// Emits at most one batch. `input` is not empty, and is borrowed until a call returns other than kAgain.
  [[nodiscard]] virtual Demand push(const Batch& input, Emitter& out);
  /// Emits what was held back, at most one batch a call, and is called again while it returns kAgain.
  /// Once a later stage has had enough, it is not called any more.
  [[nodiscard]] virtual Demand finish(Emitter& /*out*/) { return Demand::kEnough; }
};

/// Work that a stage does by itself, shared out as a Phase is. Its operators get push() only if it has an
/// input.
struct Round {
  /// The vertex whose edge it reads.
  std::optional<std::string> input;
  std::size_t max_drivers = std::numeric_limits<std::size_t>::max();
  std::function<std::unique_ptr<Operator>()> make_operator;
  /// For a task's preparation. If the edge can be pulled, and no other stage reads it, then the round is not
  /// run, and the stage's operators pull the rows through this.
  std::shared_ptr<SideInput> alternative;
};

/// A task first runs every stage's preparation, then each stage's output rounds in pipeline order.
/// Rounds run one at a time, and each is asked for once the one before has ended.
class StageTask {
 public:
  virtual ~StageTask() = default;
  /// Rounds that emit nothing and must end before any row arrives, such as a join's build.
  virtual std::optional<Round> next_preparation() { return std::nullopt; }
  /// An operator for rows from earlier stages: one for each driver of each of their output rounds, made on
  /// any thread. `sole_driver` says that the round has one driver, whose rows may be in a meaningful order.
  virtual std::unique_ptr<Operator> make_operator(bool sole_driver);
  /// Rounds whose rows flow through the later stages: all the rows of a source, a sort or an aggregate, or a
  /// join's unmatched and spilled ones. First asked for when all earlier stages are done.
  virtual std::optional<Round> next_output() { return std::nullopt; }
};

/// Constructing a stage only checks its step and works out its schema; the planner does that too.
class Stage {
 public:
  virtual ~Stage() = default;
  [[nodiscard]] virtual const Schema& schema() const = 0;
  /// Preparation that runs once for all tasks, and so may read only BROADCAST inputs.
  virtual std::optional<Round> next_shared_preparation() { return std::nullopt; }
  /// May be called from several threads at once.
  virtual std::unique_ptr<StageTask> make_task(const TaskInfo& task) = 0;
  /// As the Processor's. A stage whose tasks change what they share must override discard().
  [[nodiscard]] virtual bool discard(const TaskInfo& /*attempt*/) { return true; }
  virtual void release() {}
  virtual void prepare_commit() {}
  virtual void commit() {}
  virtual void abort() noexcept {}
};

/// What a pipeline needs from whoever runs the DAG. It outlives the run.
struct PipelineHost {
  const FunctionRegistry& functions;
  /// Gets the rows of Result steps, one call at a time.
  std::function<void(const Batch&)> on_result;
  /// Asked, once all tasks have succeeded, for the folder of each partition that a Write step filled, such as
  /// "a=1/b=2". Without it, that is the one of this name under the step's path.
  std::function<std::string(const proto::Write& step, const std::string& partition)> place_partition;
  /// Where Write steps stage their files and say what is to become of them. The host then commits that.
  FileChanges* file_changes = nullptr;
  /// Gets each line that a script prints on its standard error, from any thread.
  std::function<void(const std::string&)> on_script_message;
  /// The one that is running. Without it, nothing that is made from an edge is kept warm.
  const proto::Dag* dag = nullptr;
};

/// What a stage is made from, besides its step. The objects that it refers to outlive the stage.
struct StageContext {
  /// The previous stage's schema; empty for the first.
  Schema input;
  /// By producer.
  const std::map<std::string, Schema>& edge_schemas;
  const VertexContext& vertex;
  const PipelineHost& host;
  /// Among the vertex's steps.
  std::size_t position = 0;

  /// These two throw kInvalid if no edge comes from `producer`.
  [[nodiscard]] const Schema& edge_schema(const std::string& producer) const;
  [[nodiscard]] bool is_broadcast(const std::string& producer) const;
};

}  // namespace jaldi
