#include "tests/engine/test_dag.h"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <thread>

namespace jaldi::testing {
namespace {

class LambdaDriver final : public Driver {
 public:
  LambdaDriver(std::function<Demand(const Batch&, Outputs&)> push, std::function<Demand(Outputs&)> finish)
      : push_(std::move(push)), finish_(std::move(finish)) {}

  Demand push(const Batch& input, Outputs& out) override { return push_(input, out); }
  Demand finish(Outputs& out) override { return finish_ ? finish_(out) : Demand::kEnough; }

 private:
  std::function<Demand(const Batch&, Outputs&)> push_;
  std::function<Demand(Outputs&)> finish_;
};

class ScriptedTask final : public Task {
 public:
  explicit ScriptedTask(Phases phases) : phases_(std::move(phases)) {}

  std::optional<Phase> next_phase() override {
    if (next_ == phases_.size()) return std::nullopt;
    return phases_[next_++];
  }

 private:
  Phases phases_;
  std::size_t next_ = 0;
};

class ModuloPartitioner final : public Partitioner {
 public:
  void partition(std::span<const Column> keys, std::size_t rows, std::uint32_t count,
                 std::uint32_t* partitions) override {
    const ColumnView<std::int64_t> key(keys[0]);
    for (std::size_t row = 0; row < rows; ++row) partitions[row] = key[row] % count;
  }
};

}  // namespace

Batch count_from(std::int64_t first, std::size_t rows) {
  const Buffer values = Buffer::of<std::int64_t>(rows);
  std::iota(values.data<std::int64_t>(), values.data<std::int64_t>() + rows, first);
  return {{Column::flat(TypeKind::kBigInt, rows, {.values = values})}, rows};
}

Numbers numbers_of(const Batch& batch, std::size_t column) {
  const Column flat = batch.columns[column].flatten();
  return {flat.values<std::int64_t>(), flat.values<std::int64_t>() + batch.rows};
}

Numbers numbers_below(std::int64_t end) { return numbers_of(count_from(0, end)); }

Phase stepping(std::function<Demand(Outputs&)> step, std::size_t max_drivers) {
  return {std::nullopt, max_drivers, [step] { return std::make_unique<LambdaDriver>(nullptr, step); }};
}

Phase counting(std::int64_t end, std::size_t batch_rows, std::size_t max_drivers) {
  const auto step = [=, next = std::make_shared<std::atomic<std::int64_t>>(0)](Outputs& out) {
    const std::int64_t first = next->fetch_add(batch_rows);
    if (first >= end) return Demand::kEnough;
    out.emit(count_from(first, std::min<std::size_t>(batch_rows, end - first)));
    return Demand::kAgain;
  };
  return stepping(step, max_drivers);
}

Phase reading(std::size_t input, std::function<Demand(const Batch&, Outputs&)> push,
              std::size_t max_drivers) {
  return {input, max_drivers, [push] { return std::make_unique<LambdaDriver>(push, nullptr); }};
}

Phase forwarding(std::size_t input, std::size_t max_drivers) {
  const auto push = [](const Batch& batch, Outputs& out) {
    out.emit(batch);
    return Demand::kMore;
  };
  return reading(input, push, max_drivers);
}

Phase Received::phase(std::size_t input, const TaskInfo& task, std::size_t max_drivers) {
  const auto push = [this, task](const Batch& batch, Outputs&) {
    const Numbers numbers = numbers_of(batch);
    const std::lock_guard lock(mutex_);
    by_task[task.index].insert(by_task[task.index].end(), numbers.begin(), numbers.end());
    return Demand::kMore;
  };
  return reading(input, push, max_drivers);
}

TaskScript Received::script() {
  return [this](const TaskInfo& task) { return Phases{phase(0, task)}; };
}

Numbers Received::sorted() const {
  Numbers all;
  for (const auto& [task, numbers] : by_task) all.insert(all.end(), numbers.begin(), numbers.end());
  std::ranges::sort(all);
  return all;
}

Resources resources_with(std::size_t threads, const std::map<std::string, std::string>& values) {
  Settings settings;
  settings.set("jaldi.threads", std::to_string(threads));
  settings.set("jaldi.memory.limit", "1G");
  for (const auto& [name, value] : values) settings.set(name, value);
  return Resources::from(settings);
}

RunReport run_watched(DagRun& run) {
  std::timed_mutex running;
  std::jthread watchdog;
  const std::lock_guard lock(running);
  watchdog = std::jthread([&running] {
    if (running.try_lock_until(std::chrono::system_clock::now() + std::chrono::minutes(2))) {
      return running.unlock();
    }
    std::fputs("a DAG hangs\n", stderr);
    std::abort();
  });
  return run.run();
}

Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  FAIL("nothing was thrown");
  std::abort();
}

class TestDag::ScriptedProcessor final : public Processor {
 public:
  ScriptedProcessor(TestDag& dag, std::string name, const Script& script)
      : dag_(dag), name_(std::move(name)), script_(script), shared_(script.shared) {}

  std::optional<Phase> next_shared_phase() override { return shared_.next_phase(); }
  std::unique_ptr<Task> make_task(const TaskInfo& task) override {
    return std::make_unique<ScriptedTask>(script_.task(task));
  }
  void release() override { note("release"); }
  bool discard(const TaskInfo& attempt) override {
    if (script_.on_discard) script_.on_discard(attempt);
    return script_.on_discard != nullptr;
  }
  void prepare_commit() override {
    if (script_.on_prepare) script_.on_prepare();
  }
  void commit() override { note("commit"); }
  void abort() noexcept override { note("abort"); }

 private:
  void note(const std::string& call) {
    const std::lock_guard lock(dag_.mutex_);
    std::string& calls = dag_.calls_[name_];
    calls += (calls.empty() ? "" : " ") + call;
  }

  TestDag& dag_;
  std::string name_;
  Script script_;
  ScriptedTask shared_;
};

TestDag::TestDag() {
  registry.partitioners["modulo"] = [](const std::string&) { return std::make_unique<ModuloPartitioner>(); };
}

void TestDag::scripted_vertex(const std::string& name, std::size_t tasks,
                              std::function<Script(const VertexContext&)> make_script) {
  proto::Vertex& vertex = *dag.add_vertices();
  vertex.set_name(name);
  vertex.set_tasks(tasks);
  vertex.mutable_processor()->set_name(name);
  registry.processors[name] = [this, make_script](const std::string&, const VertexContext& context) {
    return std::make_unique<ScriptedProcessor>(*this, context.name, make_script(context));
  };
}

void TestDag::vertex(const std::string& name, std::size_t tasks, Script script) {
  scripted_vertex(name, tasks, [script](const VertexContext&) { return script; });
}

void TestDag::vertex(const std::string& name, std::size_t tasks, TaskScript task) {
  vertex(name, tasks, Script{.task = std::move(task)});
}

void TestDag::vertex(const std::string& name, Phases phases) {
  vertex(name, 1, [phases](const TaskInfo&) { return phases; });
}

proto::Edge& TestDag::edge(const std::string& from, const std::string& to, proto::EdgeKind kind,
                           const std::vector<std::uint32_t>& keys) {
  proto::Edge& edge = *dag.add_edges();
  edge.set_from(from);
  edge.set_to(to);
  edge.set_kind(kind);
  for (const std::uint32_t key : keys) edge.add_keys(key);
  return edge;
}

RunReport TestDag::run(const Resources& resources, bool is_alone) {
  DagRun run(dag, registry, resources);
  RunReport report = run_watched(run);
  if (is_alone) CHECK(resources.memory->used() == 0);
  return report;
}

std::string TestDag::calls(const std::string& vertex) {
  const std::lock_guard lock(mutex_);
  return calls_[vertex];
}

}  // namespace jaldi::testing
