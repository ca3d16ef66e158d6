#include "tests/operators/stage_harness.h"

#include <atomic>
#include <future>

#include "operators/functions/function_registry.h"

namespace jaldi::testing {
namespace {

class Collector : public Emitter {
 public:
  void emit(Batch batch) override {
    if (batch.rows == 0) return;
    if (++emitted_in_call_ > 1) internal_error("an operator emitted two batches in one call");
    batches.push_back(std::move(batch));
  }
  Collector& for_next_call() {
    emitted_in_call_ = 0;
    return *this;
  }

  std::vector<Batch> batches;

 private:
  int emitted_in_call_ = 0;
};

}  // namespace

StageHarness::StageHarness(Settings settings)
    : resources(Resources::from(std::move(settings))),
      host{FunctionRegistry::builtin()},
      vertex_{"tested", {}, {}, resources, counters} {}

void StageHarness::add_broadcast_edge(const std::string& producer, Schema schema,
                                      std::vector<Batch> batches) {
  add_partitioned_edge(producer, std::move(schema), {std::move(batches)});
  vertex_.inputs.back().is_broadcast = true;
}

void StageHarness::add_partitioned_edge(const std::string& producer, Schema schema, TaskBatches batches) {
  vertex_.inputs.push_back({producer, false});
  edge_schemas_[producer] = std::move(schema);
  edge_batches_[producer] = std::move(batches);
}

StageHarness::TaskBatches StageHarness::run_tasks(Stage& stage, const TaskBatches& input) {
  TaskBatches output(input.size());
  while (const auto round = stage.next_shared_preparation()) run_round(*round, 0, output[0]);
  for (std::size_t index = 0; index < input.size(); ++index) {
    const auto task = stage.make_task({index, input.size()});
    while (const auto round = task->next_preparation()) run_round(*round, index, output[index]);
    if (!input[index].empty()) {
      const bool sole_driver = resources.pool->size() == 1;
      drive({.make_operator = [&] { return task->make_operator(sole_driver); }}, input[index], output[index]);
    }
    while (const auto round = task->next_output()) run_round(*round, index, output[index]);
  }
  stage.release();
  return output;
}

void StageHarness::run_round(const Round& round, std::size_t task, std::vector<Batch>& output) {
  if (!round.input) return drive(round, {}, output);
  const TaskBatches& batches = edge_batches_.at(*round.input);
  drive(round, batches[task % batches.size()], output);
}

void StageHarness::drive(const Round& round, const std::vector<Batch>& input,
                         std::vector<Batch>& output) const {
  const std::size_t count = std::min(round.max_drivers, resources.pool->size());
  std::atomic<bool> had_enough = false;
  const auto run_driver = [&](std::size_t driver) {
    const auto worker = round.make_operator();
    Collector out;
    for (std::size_t i = driver; i < input.size() && !had_enough; i += count) {
      Demand demand = input[i].rows > 0 ? Demand::kAgain : Demand::kMore;
      while (demand == Demand::kAgain) demand = worker->push(input[i], out.for_next_call());
      if (demand == Demand::kEnough) had_enough = true;
    }
    while (worker->finish(out.for_next_call()) == Demand::kAgain) {
    }
    return std::move(out.batches);
  };
  std::vector<std::future<std::vector<Batch>>> drivers;
  for (std::size_t driver = 0; driver < count; ++driver) {
    drivers.push_back(
        std::async(driver == 0 ? std::launch::deferred : std::launch::async, run_driver, driver));
  }
  for (auto& driver : drivers) std::ranges::move(driver.get(), std::back_inserter(output));
}

}  // namespace jaldi::testing
