#include "tests/engine/test_dag.h"

namespace jaldi::testing {
namespace {

constexpr std::int64_t kRows = 100'000;

/// Shuffles 800,000 bytes to a vertex that leaves its task count to the engine.
RunReport shuffle(const std::map<std::string, std::string>& settings) {
  TestDag dag;
  Received received;
  dag.vertex("source", {counting(kRows, 1000)});
  dag.vertex("sink", 0, received.script());
  dag.edge("source", "sink", proto::SCATTER_GATHER, {0});
  RunReport report = dag.run(resources_with(2, settings));
  CHECK(received.sorted() == numbers_below(kRows));
  return report;
}

TEST_CASE("settings steer the task count that the engine chooses") {
  const auto tasks = [](const std::map<std::string, std::string>& settings) {
    return shuffle(settings).vertices[1].tasks;
  };
  CHECK(tasks({{"hive.exec.reducers.bytes.per.reducer", "256000000"}}) == 1);
  CHECK(tasks({{"hive.exec.reducers.bytes.per.reducer", "70000"}}) == 12);
  CHECK(tasks({{"hive.exec.reducers.bytes.per.reducer", "2000"}}) == 400);
  CHECK(tasks({{"hive.exec.reducers.bytes.per.reducer", "70000"}, {"hive.exec.reducers.max", "5"}}) == 5);
  CHECK(tasks({{"hive.exec.reducers.max", "1"}}) == 1);
  CHECK(tasks({{"mapred.reduce.tasks", "7"}, {"hive.exec.reducers.max", "5"}}) == 7);
}

TEST_CASE("either setting compresses an edge") {
  CHECK(shuffle({}).edges[0].physical_bytes == 8 * kRows);
  for (const char* setting : {"hive.exec.compress.intermediate", "mapred.compress.map.output"}) {
    const EdgeReport edge = shuffle({{setting, "true"}}).edges[0];
    CHECK(edge.is_compressed);
    CHECK_FALSE(edge.is_persisted);
    CHECK(edge.bytes == 8 * kRows);
    CHECK(edge.physical_bytes < edge.bytes * 3 / 4);
  }
}

TEST_CASE("a run tells its progress, and what each thread did when") {
  TestDag dag;
  std::optional<DagRun> run;
  std::vector<VertexProgress> midway;
  dag.vertex("first", 3, [](const TaskInfo&) { return Phases{counting(10, 10)}; });
  dag.vertex("second",
             {forwarding(0), stepping([&](Outputs&) { return midway = run->progress(), Demand::kEnough; })});
  dag.vertex("third", {forwarding(0)});
  dag.edge("first", "second", proto::BROADCAST);
  dag.edge("second", "third", proto::BROADCAST).set_persisted(true);
  run.emplace(dag.dag, dag.registry, resources_with(1));
  run->record_time_slices();
  const RunReport report = run_watched(*run);

  CHECK(midway[0].status == VertexStatus::kDone);
  CHECK(midway[0].finished_tasks == 3);
  CHECK(midway[1].name == "second");
  CHECK(midway[1].status == VertexStatus::kRunning);
  CHECK(midway[1].running_tasks == 1);
  CHECK(midway[1].rows_in == 30);
  CHECK(midway[2].status == VertexStatus::kWaiting);
  CHECK(run->progress()[2].status == VertexStatus::kDone);

  std::vector<std::chrono::nanoseconds> traced(3);
  std::chrono::nanoseconds last_end{};
  for (const TimeSlice& slice : report.slices) {
    CHECK(slice.thread == 0);
    CHECK(slice.start >= std::exchange(last_end, slice.end));
    traced[slice.vertex] += slice.end - slice.start;
  }
  for (const std::size_t vertex : {0, 1, 2}) CHECK(traced[vertex] >= report.vertices[vertex].busy_time);
}

}  // namespace
}  // namespace jaldi::testing
