#include <algorithm>

#include "runtime/columns/column_builder.h"
#include "tests/engine/test_dag.h"

namespace jaldi::testing {
namespace {

constexpr std::int64_t kHot = 7;
constexpr std::int64_t kRows = 20'000;

/// Nine rows in ten have `hot`, and the others their own number.
Phase skewed(const Value& hot) {
  return stepping([hot, next = std::int64_t{0}](Outputs& out) mutable {
    std::vector<Value> keys;
    for (; keys.size() < 1000; ++next) keys.push_back(next % 10 == 0 ? Value::integer(next) : hot);
    out.emit({{column_of(TypeKind::kBigInt, keys)}, keys.size()});
    return next < kRows ? Demand::kAgain : Demand::kEnough;
  });
}

/// A vertex that reads 100 different keys and then the skewed ones.
struct SkewedJoin {
  explicit SkewedJoin(std::size_t tasks, const Value& hot = Value::integer(kHot)) {
    dag.vertex("few", {counting(100, 30)});
    dag.vertex("many", {skewed(hot)});
    dag.vertex("join", tasks,
               [this](const TaskInfo& task) { return Phases{few.phase(0, task), many.phase(1, task)}; });
    dag.edge("few", "join", proto::SCATTER_GATHER, {0});
    edge = &dag.edge("many", "join", proto::SCATTER_GATHER, {0});
    dag.registry.describe_row = [](const Batch& row) { return std::to_string(numbers_of(row)[0]); };
  }

  [[nodiscard]] std::size_t most_rows() const {
    std::size_t most = 0;
    for (const auto& [task, rows] : many.by_task) most = std::max(most, rows.size());
    return most;
  }

  TestDag dag;
  proto::Edge* edge;
  Received few;
  Received many;
};

TEST_CASE("a hot key is split evenly, and only its own partners are copied") {
  for (const std::size_t tasks : {16, 0}) {
    SkewedJoin join(tasks);
    join.edge->set_hot_rows(proto::Edge::SPLIT);
    const RunReport report =
        join.dag.run(resources_with(2, {{"hive.exec.reducers.bytes.per.reducer", "10100"}}));
    CHECK(join.many.by_task.size() == 16);
    CHECK(join.many.sorted().size() == kRows);
    CHECK(join.most_rows() < kRows / 16 * 5 / 4);
    for (const auto& [task, rows] : join.few.by_task) CHECK(std::ranges::count(rows, kHot) == 1);
    CHECK(join.few.sorted().size() == 100 + 15);
    CHECK(report.edges[1].split_keys == 1);
    CHECK(report.edges[1].hottest_key == "7");
    CHECK(report.edges[1].hottest_share == doctest::Approx(0.9).epsilon(0.03));
  }
}

TEST_CASE("a NULL key that matches nothing is spread without copies") {
  SkewedJoin join(16, Value());
  join.edge->add_null_rejecting_keys(0);
  join.dag.run(resources_with(2));
  CHECK(join.most_rows() < kRows / 16 * 5 / 4);
  CHECK(join.few.sorted() == numbers_below(100));
}

TEST_CASE("a hot key stays whole, and is reported, unless it may be split") {
  SkewedJoin join(16);
  std::map<std::string, std::string> settings;
  SUBCASE("no edge allows it") {}
  SUBCASE("it has fewer rows than the user states") {
    join.edge->set_hot_rows(proto::Edge::SPLIT);
    settings["hive.skewjoin.key"] = "19000";
  }
  SUBCASE("a one-to-one consumer may count on whole keys") {
    join.edge->set_hot_rows(proto::Edge::SPLIT);
    join.dag.vertex("next", 0, [](const TaskInfo&) { return Phases{forwarding(0)}; });
    join.dag.edge("join", "next", proto::ONE_TO_ONE);
  }
  const RunReport report = join.dag.run(resources_with(2, settings));
  CHECK(join.most_rows() >= kRows / 10 * 9);
  CHECK(join.few.sorted() == numbers_below(100));
  CHECK(report.edges[1].hottest_key == "7");
}

TEST_CASE("a thinned edge keeps every key") {
  SkewedJoin join(4);
  join.edge->set_hot_rows(proto::Edge::THIN);
  join.dag.run(resources_with(2));
  const Numbers keys = join.many.sorted();
  const auto hot_rows = std::ranges::count(keys, kHot);
  CHECK((hot_rows >= 1 && hot_rows < 100));
  CHECK(keys.size() - hot_rows == kRows / 10);
}

TEST_CASE("a rule for hot keys needs hashed keys") {
  SkewedJoin join(4);
  join.edge->add_null_rejecting_keys(1);
  CHECK(error_of([&] { join.dag.run(resources_with(2)); }).code() == ErrorCode::kInvalid);
}

TEST_CASE("a bucket join ends whatever task count is chosen upstream of it") {
  constexpr std::size_t kBuckets = 4;
  for (const char* task_bytes : {"1G", "20K", "1K"}) {
    for (const std::size_t threads : {1, 3}) {
      TestDag dag;
      Received bucketed;
      Received scattered;
      const auto forward = [](const TaskInfo&) { return Phases{forwarding(0)}; };
      dag.vertex("source", {counting(kRows, 500)});
      dag.vertex("sized", 0, forward);
      dag.vertex("follower", 0, forward);
      dag.vertex("buckets", kBuckets, [](const TaskInfo&) { return Phases{counting(5000, 100)}; });
      dag.vertex("join", 0, [&](const TaskInfo& task) {
        return Phases{scattered.phase(1, task), bucketed.phase(0, task)};
      });
      dag.edge("source", "sized", proto::SCATTER_GATHER, {0});
      dag.edge("sized", "follower", proto::ONE_TO_ONE);
      dag.edge("buckets", "join", proto::ONE_TO_ONE);
      dag.edge("follower", "join", proto::SCATTER_GATHER, {0}).mutable_partitioner()->set_name("modulo");
      const RunReport report = dag.run(resources_with(
          threads, {{"hive.exec.reducers.bytes.per.reducer", task_bytes}, {"jaldi.edge.buffer.pages", "1"}}));
      CHECK(report.vertices[2].tasks != kBuckets);
      CHECK(scattered.sorted() == numbers_below(kRows));
      for (const auto& [task, rows] : scattered.by_task) {
        CHECK(std::ranges::all_of(rows, [&](std::size_t number) { return number % kBuckets == task; }));
      }
      CHECK(bucketed.sorted().size() == kBuckets * 5000);
    }
  }
}

}  // namespace
}  // namespace jaldi::testing
