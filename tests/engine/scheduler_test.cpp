#include <atomic>
#include <stdexcept>
#include <thread>

#include "tests/engine/test_dag.h"

namespace jaldi::testing {
namespace {

Phase endless() { return counting(INT64_MAX, 1000, kAnyDrivers); }

Phase read_one_batch(std::size_t input) {
  return reading(input, [](const Batch&, Outputs&) { return Demand::kEnough; });
}

Phase calling(std::function<void()> action) {
  return stepping([action](Outputs&) { return action(), Demand::kEnough; });
}

TEST_CASE("vertices start in the order in which they are read, and are released once done") {
  TestDag dag;
  std::string started;
  for (const std::string name : {"a", "b", "c", "unread"}) {
    const Phase note_start = calling([&started, name] { started += name; });
    dag.vertex(name, 1, Script{[](const TaskInfo&) { return Phases{counting(10, 10)}; }, {note_start}});
    dag.edge(name, "sink", proto::BROADCAST);
  }
  std::string calls_of_b;
  const Phases phases{forwarding(2), forwarding(0), calling([&] { calls_of_b = dag.calls("b"); })};
  const Phase shared = reading(1, [](const Batch&, Outputs&) { return Demand::kMore; });
  dag.vertex("sink", 1, Script{[&](const TaskInfo&) { return phases; }, {shared}});
  const RunReport report = dag.run(resources_with(1));
  CHECK(started == "bca");
  CHECK(calls_of_b == "release");
  CHECK(report.vertices[3].tasks == 0);
  CHECK(dag.calls("unread") == "release commit");
}

TEST_CASE("having enough stops a chain of endless producers") {
  for (const proto::EdgeKind kind : {proto::BROADCAST, proto::SCATTER_GATHER, proto::ONE_TO_ONE}) {
    for (const std::size_t threads : {1, 5}) {
      const std::size_t tasks = kind == proto::ONE_TO_ONE ? 7 : 1;
      TestDag dag;
      dag.vertex("source", tasks, [](const TaskInfo&) { return Phases{endless()}; });
      dag.vertex("middle", tasks, [](const TaskInfo&) { return Phases{forwarding(0, kAnyDrivers)}; });
      dag.vertex("sink", tasks, [](const TaskInfo&) { return Phases{read_one_batch(0)}; });
      dag.edge("source", "middle", kind);
      dag.edge("middle", "sink", kind);
      CHECK(dag.run(resources_with(threads)).vertices[2].rows_in == 1000 * tasks);
      CHECK(dag.calls("source") == "release commit");
    }
  }
}

TEST_CASE("a lone row reaches a reader while its producer goes on") {
  TestDag dag;
  dag.vertex("source", {stepping([is_first = true](Outputs& out) mutable {
               if (std::exchange(is_first, false)) out.emit(count_from(0, 1));
               return Demand::kAgain;
             })});
  dag.vertex("middle", {forwarding(0)});
  dag.vertex("sink", {read_one_batch(0)});
  dag.edge("source", "middle", proto::ONE_TO_ONE);
  dag.edge("middle", "sink", proto::ONE_TO_ONE);
  CHECK(dag.run(resources_with(1)).vertices[2].rows_in == 1);
}

TEST_CASE("a producer goes on while it has another reader") {
  TestDag dag;
  Received received;
  dag.vertex("source", {counting(50000, 1000)});
  dag.vertex("brief", {read_one_batch(0)});
  dag.vertex("thorough", 1, received.script());
  dag.edge("source", "brief", proto::BROADCAST);
  dag.edge("source", "thorough", proto::BROADCAST);
  dag.run(resources_with(2));
  CHECK(received.by_task[0] == numbers_below(50000));
}

TEST_CASE("a lone task gets a driver for each thread, and many tasks are admitted a few at a time") {
  std::atomic<int> drivers = 0;
  std::atomic<int> alive = 0;
  std::atomic<bool> too_many = false;
  TestDag dag;
  dag.vertex("lone", {stepping([&](Outputs&) { return ++drivers, Demand::kEnough; }, kAnyDrivers)});
  dag.vertex("wide", 1000, [&](const TaskInfo&) {
    if (++alive > 3) too_many = true;
    return Phases{calling([&] { --alive; })};
  });
  CHECK(dag.run(resources_with(3)).vertices[1].tasks == 1000);
  CHECK(drivers == 3);
  CHECK_FALSE(too_many);
}

TEST_CASE("a chain of 10,000 vertices runs, and stops, without recursion") {
  constexpr int kLength = 10000;
  for (const bool is_read : {true, false}) {
    TestDag dag;
    dag.vertex("0", {counting(1000, 1000)});
    for (int index = 1; index < kLength; ++index) {
      dag.vertex(std::to_string(index), is_read ? Phases{forwarding(0)} : Phases{});
      dag.edge(std::to_string(index - 1), std::to_string(index), proto::EdgeKind(1 + index % 3));
    }
    CHECK(dag.run(resources_with(2)).vertices.back().rows_in == (is_read ? 1000 : 0));
  }
}

TEST_CASE("a run is cancelled from another thread, and meanwhile shares its one thread") {
  const Resources resources = resources_with(1);
  std::atomic<bool> has_started = false;
  TestDag busy;
  busy.vertex("spin", {stepping([&](Outputs&) { return has_started = true, Demand::kAgain; })});
  DagRun run(busy.dag, busy.registry, resources);
  std::size_t rows = 0;
  std::jthread other([&] {
    while (!has_started) std::this_thread::yield();
    TestDag brief;
    brief.vertex("source", {counting(5000, 1000)});
    rows = brief.run(resources, false).vertices[0].rows_out;
    run.cancel();
  });
  CHECK(error_of([&] { run_watched(run); }).code() == ErrorCode::kCancelled);
  CHECK(rows == 5000);
  CHECK(busy.calls("spin") == "release abort");
}

TEST_CASE("a run that is cancelled beforehand does nothing") {
  TestDag dag;
  dag.vertex("only", {calling([] { throw std::logic_error("it ran"); })});
  DagRun run(dag.dag, dag.registry, resources_with(1));
  run.cancel();
  CHECK(error_of([&] { run.run(); }).code() == ErrorCode::kCancelled);
}

TEST_CASE("a failure aborts every vertex and comes out as an Error") {
  const auto failure_of = [](const std::function<void()>& fail) {
    TestDag dag;
    dag.vertex("source", {endless()});
    dag.vertex("good", {forwarding(0)});
    dag.vertex("bad", {read_one_batch(0), calling(fail)});
    dag.edge("source", "good", proto::BROADCAST);
    dag.edge("source", "bad", proto::BROADCAST);
    const Error error = error_of([&] { dag.run(resources_with(3)); });
    for (const char* name : {"source", "good", "bad"}) CHECK(dag.calls(name) == "release abort");
    return std::pair(error.code(), std::string(error.what()));
  };
  using Outcome = std::pair<ErrorCode, std::string>;
  CHECK(failure_of([] { throw Error(ErrorCode::kData, "bad row"); }) == Outcome(ErrorCode::kData, "bad row"));
  CHECK(failure_of([] { throw std::bad_alloc(); }) ==
        Outcome(ErrorCode::kOutOfMemory, "vertex 'bad' ran out of memory"));
  CHECK(failure_of([] { throw std::runtime_error("oops"); }) ==
        Outcome(ErrorCode::kInternal, "vertex 'bad' failed: oops"));
  CHECK(failure_of([] { throw 1; }).first == ErrorCode::kInternal);
}

TEST_CASE("no vertex commits unless all are prepared") {
  TestDag dag;
  dag.vertex("first", {});
  dag.vertex("second", 1,
             Script{.task = [](const TaskInfo&) { return Phases{}; },
                    .on_prepare = [] { throw Error(ErrorCode::kIo, "disk full"); }});
  dag.vertex("third", {});
  CHECK(error_of([&] { dag.run(resources_with(1)); }).code() == ErrorCode::kIo);
  CHECK(dag.calls("first") == "release abort");
  CHECK(dag.calls("second") == "release abort");
  CHECK(dag.calls("third") == "release abort");
}

TEST_CASE("a processor that breaks its contract is told so") {
  const auto message_of = [](const Phases& shared, const Phases& phases, std::uint32_t key = 0) {
    TestDag dag;
    dag.vertex("source", {counting(10, 10)});
    dag.vertex("sink", 2, Script{[&](const TaskInfo&) { return phases; }, shared});
    dag.edge("source", "sink", proto::SCATTER_GATHER, {key});
    return std::string(error_of([&] { dag.run(resources_with(2)); }).what());
  };
  CHECK(message_of({}, {forwarding(1)}) == "vertex 'sink' cannot read input 1: there is no such edge");
  CHECK(message_of({}, {forwarding(0), forwarding(0)}).ends_with("it has been read before"));
  CHECK(message_of({forwarding(0)}, {}).ends_with("a shared phase reads only BROADCAST edges"));
  CHECK(message_of({counting(1, 1)}, {}) == "a shared phase may not emit rows");
  CHECK(message_of({}, {forwarding(0)}, 3) == "an edge's key is column 3, but its rows have 1 columns");
}

}  // namespace
}  // namespace jaldi::testing
