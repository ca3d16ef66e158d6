#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "operators/pipeline/stage.h"
#include "operators/pipeline/stages.h"
#include "tests/support/rows.h"

namespace jaldi::testing {

/// Runs one stage as a pipeline would, but without the engine: each round has as many drivers, on threads of
/// their own, as jaldi.threads allows.
class StageHarness {
 public:
  /// Batches for each task.
  using TaskBatches = std::vector<std::vector<Batch>>;

  explicit StageHarness(Settings settings = {});

  void add_broadcast_edge(const std::string& producer, Schema schema, std::vector<Batch> batches);
  void add_partitioned_edge(const std::string& producer, Schema schema, TaskBatches batches);

  template <typename Step>
  std::unique_ptr<Stage> make(const Step& step, Schema input = {}) {
    return make_stage(step, StageContext{std::move(input), edge_schemas_, vertex_, host});
  }

  /// Runs a task for each element of `input`, and releases the stage. It does not commit.
  TaskBatches run_tasks(Stage& stage, const TaskBatches& input);
  /// Runs one task.
  std::vector<Batch> run(Stage& stage, const std::vector<Batch>& input = {}) {
    return run_tasks(stage, {input})[0];
  }

  Resources resources;
  Counters counters;
  PipelineHost host;

 private:
  void run_round(const Round& round, std::size_t task, std::vector<Batch>& output);
  void drive(const Round& round, const std::vector<Batch>& input, std::vector<Batch>& output) const;

  VertexContext vertex_;
  std::map<std::string, Schema> edge_schemas_;
  std::map<std::string, TaskBatches> edge_batches_;
};

}  // namespace jaldi::testing
