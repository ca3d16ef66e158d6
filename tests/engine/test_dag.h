#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/dag.pb.h"
#include "engine/dag_run.h"

// DAGs of processors that are written as lambdas.

namespace jaldi::testing {

using Numbers = std::vector<std::int64_t>;
using Phases = std::vector<Phase>;
using TaskScript = std::function<Phases(const TaskInfo&)>;

inline constexpr std::size_t kAnyDrivers = std::numeric_limits<std::size_t>::max();

struct Script {
  TaskScript task;
  Phases shared;
  std::function<void()> on_prepare;
  /// Without it, a failed task's vertex is made anew.
  std::function<void(const TaskInfo&)> on_discard;
};

/// One BIGINT column: `rows` numbers from `first` up.
Batch count_from(std::int64_t first, std::size_t rows);
Numbers numbers_of(const Batch& batch, std::size_t column = 0);
Numbers numbers_below(std::int64_t end);

/// A phase without input, whose drivers call `step` as their finish().
Phase stepping(std::function<Demand(Outputs&)> step, std::size_t max_drivers = 1);
/// Emits the numbers below `end` in batches of `batch_rows`.
Phase counting(std::int64_t end, std::size_t batch_rows, std::size_t max_drivers = 1);
Phase reading(std::size_t input, std::function<Demand(const Batch&, Outputs&)> push,
              std::size_t max_drivers = 1);
Phase forwarding(std::size_t input, std::size_t max_drivers = 1);

/// The numbers that each task has read. Thread-safe.
class Received {
 public:
  Phase phase(std::size_t input, const TaskInfo& task, std::size_t max_drivers = 1);
  /// Tasks that read input 0.
  TaskScript script();
  [[nodiscard]] Numbers sorted() const;

  std::map<std::size_t, Numbers> by_task;

 private:
  std::mutex mutex_;
};

Resources resources_with(std::size_t threads, const std::map<std::string, std::string>& settings = {});

/// Runs it, and ends the process if that hangs.
RunReport run_watched(DagRun& run);

/// The Error that `action` throws.
Error error_of(const std::function<void()>& action);

class TestDag {
 public:
  /// The partitioner "modulo" routes by the remainder of its one key.
  TestDag();

  /// `make_script` is called for each processor that is made.
  void scripted_vertex(const std::string& name, std::size_t tasks,
                       std::function<Script(const VertexContext&)> make_script);
  void vertex(const std::string& name, std::size_t tasks, Script script);
  void vertex(const std::string& name, std::size_t tasks, TaskScript task);
  /// A vertex with one task of these phases.
  void vertex(const std::string& name, Phases phases);
  proto::Edge& edge(const std::string& from, const std::string& to, proto::EdgeKind kind,
                    const std::vector<std::uint32_t>& keys = {});

  /// Also checks that the run gave back all its memory, unless other runs share it.
  RunReport run(const Resources& resources, bool is_alone = true);
  /// The calls that a vertex's processor got, such as "release commit".
  [[nodiscard]] std::string calls(const std::string& vertex);

  proto::Dag dag;
  Registry registry;

 private:
  class ScriptedProcessor;

  std::mutex mutex_;
  std::map<std::string, std::string> calls_;
};

}  // namespace jaldi::testing
