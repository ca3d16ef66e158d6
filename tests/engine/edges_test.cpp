#include <algorithm>
#include <atomic>
#include <set>

#include "engine/edges/task_layout.h"
#include "tests/engine/test_dag.h"

namespace jaldi::testing {
namespace {

TEST_CASE("a broadcast gives every task all rows, in order") {
  for (const std::size_t threads : {1, 4}) {
    TestDag dag;
    Received received;
    dag.vertex("source", {counting(5000, 700)});
    dag.vertex("sink", 6, received.script());
    dag.edge("source", "sink", proto::BROADCAST);
    const RunReport report = dag.run(resources_with(threads));
    for (std::size_t task = 0; task < 6; ++task) CHECK(received.by_task[task] == numbers_below(5000));
    CHECK(report.edges[0].rows == 5000);
    CHECK(report.edges[0].bytes == 5000 * 8);
    CHECK(report.vertices[0].rows_out == 5000);
    CHECK(report.vertices[1].rows_in == 6 * 5000);
    CHECK(report.vertices[1].tasks == 6);
  }
}

TEST_CASE("a one-to-one edge feeds task i from task i") {
  TestDag dag;
  Received received;
  dag.vertex("source", 5, [](const TaskInfo& task) { return Phases{counting(100 * task.index, 30)}; });
  dag.vertex("sink", 0, received.script());
  dag.edge("source", "sink", proto::ONE_TO_ONE);
  dag.run(resources_with(2));
  for (std::size_t task = 0; task < 5; ++task) CHECK(received.by_task[task] == numbers_below(100 * task));
}

TEST_CASE("a shuffle sends equal keys of all its inputs to one task") {
  for (const std::size_t tasks : {0, 1, 7}) {
    TestDag dag;
    Received left;
    Received right;
    dag.vertex("left", {counting(30000, 1000, kAnyDrivers)});
    dag.vertex("right", {counting(30000, 77)});
    dag.vertex("sink", tasks, [&](const TaskInfo& task) {
      return Phases{right.phase(1, task, kAnyDrivers), left.phase(0, task)};
    });
    dag.edge("left", "sink", proto::SCATTER_GATHER, {0});
    dag.edge("right", "sink", proto::SCATTER_GATHER, {0});
    const RunReport report = dag.run(resources_with(4));
    CHECK(report.vertices[2].tasks == (tasks == 0 ? 4 : tasks));
    CHECK(left.by_task.size() == report.vertices[2].tasks);
    CHECK(left.sorted() == numbers_below(30000));
    for (auto& [task, numbers] : left.by_task) {
      std::ranges::sort(numbers);
      std::ranges::sort(right.by_task[task]);
      CHECK(numbers == right.by_task[task]);
    }
  }
}

TEST_CASE("a shuffle follows its partitioner, and without keys deals out whole batches") {
  TestDag dag;
  Received routed;
  Received dealt;
  dag.vertex("source", {counting(3000, 1000)});
  dag.vertex("routed", 3, routed.script());
  dag.vertex("dealt", 3, dealt.script());
  dag.edge("source", "routed", proto::SCATTER_GATHER, {0}).mutable_partitioner()->set_name("modulo");
  dag.edge("source", "dealt", proto::SCATTER_GATHER);
  dag.run(resources_with(2));
  for (std::int64_t task = 0; task < 3; ++task) {
    Numbers expected;
    for (std::int64_t number = task; number < 3000; number += 3) expected.push_back(number);
    CHECK(routed.by_task[task] == expected);
    CHECK(dealt.by_task[task] == numbers_of(count_from(1000 * task, 1000)));
  }
}

TEST_CASE("a shuffle to one task hands batches over without copying them") {
  const Batch sent = count_from(0, 1000);
  bool is_same = false;
  TestDag dag;
  dag.vertex("source", {stepping([&](Outputs& out) { return out.emit(sent), Demand::kEnough; })});
  dag.vertex("sink", {reading(0, [&](const Batch& batch, Outputs&) {
               is_same = batch.columns[0].is_same(sent.columns[0]);
               return Demand::kMore;
             })});
  dag.edge("source", "sink", proto::SCATTER_GATHER, {0});
  dag.run(resources_with(2));
  CHECK(is_same);
}

TEST_CASE("task counts follow the bytes") {
  const auto layout_of = [](std::uint64_t bytes_each, std::size_t threads) {
    return lay_out_ranges(std::vector<std::uint64_t>(256, bytes_each),
                          TaskSizer({}, threads).tasks_for(256 * bytes_each));
  };
  CHECK(layout_of(0, 8).tasks == 1);
  CHECK(layout_of(10, 8).tasks == 1);
  CHECK(layout_of(4 << 10, 8).tasks == 8);
  CHECK(layout_of(10 << 20, 8).tasks == 256);
  const TaskLayout layout = layout_of(256 << 10, 2);  // 64 MiB
  CHECK((layout.tasks >= 32 && layout.tasks <= 64));
  CHECK(std::ranges::is_sorted(layout.task_of_partition));
  CHECK(std::set(layout.task_of_partition.begin(), layout.task_of_partition.end()).size() == layout.tasks);

  std::vector<std::uint64_t> one_hot(256, 0);
  one_hot[100] = 1 << 30;
  CHECK(lay_out_ranges(one_hot, 8).tasks == 1);
}

TEST_CASE("an empty shuffle runs one task, which its one-to-one consumer inherits") {
  TestDag dag;
  dag.vertex("source", {counting(0, 1)});
  dag.vertex("middle", 0, [](const TaskInfo&) { return Phases{forwarding(0), counting(3, 3)}; });
  Received received;
  dag.vertex("sink", 0, received.script());
  dag.edge("source", "middle", proto::SCATTER_GATHER, {0});
  dag.edge("middle", "sink", proto::ONE_TO_ONE);
  CHECK(dag.run(resources_with(4)).vertices[2].tasks == 1);
  CHECK(received.sorted() == numbers_below(3));
}

TEST_CASE("a slow reader holds its producers back") {
  for (const proto::EdgeKind kind : {proto::BROADCAST, proto::SCATTER_GATHER, proto::ONE_TO_ONE}) {
    constexpr int kBatches = 300;
    std::atomic<int> sent = 0;
    int read = 0;
    int most_ahead = 0;
    const auto send = [&](Outputs& out) {
      if (++sent > kBatches) return Demand::kEnough;
      out.emit(count_from(0, 2048));
      return Demand::kAgain;
    };
    TestDag dag;
    dag.vertex("source", {stepping(send, kAnyDrivers)});
    dag.vertex("sink", {reading(0, [&, calls = 0](const Batch&, Outputs&) mutable {
                 if (++calls % 50 != 0) return Demand::kAgain;
                 most_ahead = std::max(most_ahead, std::min<int>(sent, kBatches) - ++read);
                 return Demand::kMore;
               })});
    dag.edge("source", "sink", kind);
    const Resources resources = resources_with(4, {{"jaldi.edge.buffer.pages", "2"}});
    dag.run(resources);
    CHECK(read == kBatches);
    CHECK(most_ahead <= 2 + 4);  // Each of four drivers may add a page to a full buffer.
    CHECK(resources.memory->peak() == 0);
  }
}

TEST_CASE("pages that wait are spilled when memory is short, and keep their order") {
  const auto spilled_bytes_with = [](const std::string& setting, const std::string& value) {
    TestDag dag;
    Received received;
    dag.vertex("source", {counting(200000, 2000)});
    dag.vertex("detour", {forwarding(0)});
    dag.vertex("sink",
               {reading(1, [](const Batch&, Outputs&) { return Demand::kMore; }), received.phase(0, {})});
    dag.edge("source", "sink", proto::ONE_TO_ONE);
    dag.edge("source", "detour", proto::ONE_TO_ONE);
    dag.edge("detour", "sink", proto::ONE_TO_ONE);
    const Resources resources = resources_with(1, {{setting, value}});
    const RunReport report = dag.run(resources);
    CHECK(received.by_task[0] == numbers_below(200000));
    CHECK(resources.memory->peak() <= resources.memory->limit());
    CHECK(report.edges[2].spilled_bytes == 0);
    return report.edges[0].spilled_bytes;
  };
  CHECK(spilled_bytes_with("jaldi.memory.limit", "64M") == 0);
  const std::uint64_t some = spilled_bytes_with("jaldi.memory.limit", "1M");
  CHECK(some > 0);
  CHECK(spilled_bytes_with("jaldi.spill.force", "true") > some);
}

TEST_CASE("a shuffle larger than memory stays near the limit") {
  TestDag dag;
  std::atomic<std::int64_t> sum = 0;
  dag.vertex("source", {counting(1000000, 2048)});
  dag.vertex("sink", 0, [&](const TaskInfo&) {
    return Phases{reading(0, [&](const Batch& batch, Outputs&) {
      for (const std::int64_t number : numbers_of(batch)) sum += number;
      return Demand::kMore;
    })};
  });
  dag.edge("source", "sink", proto::SCATTER_GATHER, {0});
  const Resources resources = resources_with(2, {{"jaldi.memory.limit", "1M"}});
  CHECK(dag.run(resources).edges[0].spilled_bytes > 0);
  CHECK(sum == 999999LL * 1000000 / 2);
  CHECK(resources.memory->peak() <= 2 * resources.memory->limit());
}

TEST_CASE("small batches and small tasks do not become as many pages") {
  for (const std::size_t producers : {1, 500}) {
    TestDag dag;
    std::atomic<std::size_t> batches = 0;
    dag.vertex("source", producers, [=](const TaskInfo&) { return Phases{counting(10000 / producers, 2)}; });
    dag.vertex("sink", producers == 1 ? 1 : 4, [&](const TaskInfo&) {
      return Phases{reading(0, [&](const Batch&, Outputs&) { return ++batches, Demand::kMore; })};
    });
    dag.edge("source", "sink", proto::SCATTER_GATHER, {0});
    CHECK(dag.run(resources_with(2)).vertices[1].rows_in == 10000);
    CHECK(batches < 500);
  }
}

}  // namespace
}  // namespace jaldi::testing
