#include <algorithm>
#include <atomic>

#include "tests/engine/test_dag.h"

namespace jaldi::testing {
namespace {

/// Producers a and b of the numbers below `rows`, as one input of c.
void add_group(TestDag& test, std::int64_t rows, proto::EdgeKind kind, bool is_sorted) {
  for (const char* member : {"a", "b"}) {
    test.vertex(member, 1,
                [rows](const TaskInfo& /*task*/) { return Phases{counting(rows, 100, kAnyDrivers)}; });
    proto::Edge& edge = test.edge(member, "c", kind);
    edge.set_group("both");
    if (is_sorted) edge.add_sort()->set_descending(true);
  }
}

Numbers twice_descending(std::int64_t end) {
  Numbers numbers;
  for (std::int64_t twice = 2 * end - 1; twice >= 0; --twice) numbers.push_back(twice / 2);
  return numbers;
}

TEST_CASE("a sorted group reaches every task in order, spilled or not") {
  for (const char* spills : {"false", "true"}) {
    TestDag test;
    Received received;
    add_group(test, 20'000, proto::BROADCAST, true);
    test.vertex("c", 2, [&](const TaskInfo& task) { return Phases{received.phase(0, task, kAnyDrivers)}; });
    test.run(resources_with(
        3, {{"jaldi.spill.force", spills}, {"jaldi.batch.rows", "2"}, {"jaldi.memory.limit", "16M"}}));
    CHECK((received.by_task[0] == twice_descending(20'000)));
    CHECK((received.by_task[1] == received.by_task[0]));
  }
}

TEST_CASE("one driver sees all of a group, and is finished once, even without rows") {
  struct Counter final : Driver {
    explicit Counter(Numbers& totals) : totals(totals) {}
    Demand push(const Batch& input, Outputs& /*out*/) override {
      // Asking for each batch twice shows that it stays the same.
      if ((is_repeat = !is_repeat)) return Demand::kAgain;
      rows += std::ssize(numbers_of(input));
      return Demand::kMore;
    }
    Demand finish(Outputs& /*out*/) override {
      totals.push_back(rows);
      return Demand::kEnough;
    }
    Numbers& totals;
    std::int64_t rows = 0;
    bool is_repeat = false;
  };
  for (const bool is_sorted : {false, true}) {
    for (const std::int64_t rows : {0, 5000}) {
      TestDag test;
      Numbers totals;
      add_group(test, rows, proto::ONE_TO_ONE, is_sorted);
      test.vertex("c", {Phase{0, 1, [&] { return std::make_unique<Counter>(totals); }}});
      test.run(resources_with(3));
      CHECK(totals == Numbers{2 * rows});
    }
  }
}

TEST_CASE("a driver that has had enough gets no more of a group") {
  for (const bool is_sorted : {false, true}) {
    TestDag test;
    std::atomic<int> pushes = 0;
    add_group(test, 50'000, proto::ONE_TO_ONE, is_sorted);
    test.vertex("c", {reading(0, [&](const Batch& /*input*/, Outputs& /*out*/) {
                  ++pushes;
                  return Demand::kEnough;
                })});
    test.run(resources_with(2));
    CHECK(pushes == 1);
  }
}

TEST_CASE("a retried task gets its group's rows again, once and in order") {
  for (const bool is_persisted : {false, true}) {
    TestDag test;
    Received received;
    add_group(test, 5000, proto::SCATTER_GATHER, true);
    for (proto::Edge& edge : *test.dag.mutable_edges()) edge.set_persisted(is_persisted);
    const auto fail = [](const Batch& /*input*/, Outputs& /*out*/) -> Demand {
      throw Error(ErrorCode::kTransient, "on purpose");
    };
    test.vertex("c", 1,
                Script{.task =
                           [&](const TaskInfo& task) {
                             return Phases{task.attempt == 0 ? reading(0, fail) : received.phase(0, task)};
                           },
                       .on_discard = [](const TaskInfo& /*task*/) {}});
    const RunReport report = test.run(resources_with(3));
    CHECK(report.vertices.back().attempts.size() == 2);
    CHECK((received.by_task[0] == twice_descending(5000)));
  }
}

TEST_CASE("the edges of a group must be alike") {
  TestDag test;
  add_group(test, 1, proto::BROADCAST, true);
  test.dag.mutable_edges(1)->clear_sort();
  test.vertex("c", {forwarding(0)});
  CHECK(std::string(error_of([&] { test.run(resources_with(1)); }).what()).ends_with("are not all alike"));
}

}  // namespace
}  // namespace jaldi::testing
