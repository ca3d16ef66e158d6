#include "engine/figures.h"

#include <doctest/doctest.h>
#include <google/protobuf/text_format.h>

#include "engine/critical_path.h"
#include "engine/dag.pb.h"
#include "engine/dag_text.h"
#include "engine/display_text.h"
#include "engine/dot.h"
#include "engine/trace.h"

namespace jaldi::testing {
namespace {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

proto::Dag parse(const std::string& text) {
  proto::Dag dag;
  REQUIRE(google::protobuf::TextFormat::ParseFromString(text, &dag));
  return dag;
}

void check_holds(const std::string& text, const Lines& parts) {
  for (const std::string& part : parts)
    CHECK_MESSAGE(text.find(part) != std::string::npos, part, " in ", text);
}

constexpr const char* kTotals = R"(
  vertices {name: 'totals' description: 'AGGREGATE'}
  vertices {name: 'sales' tasks: 4 description: 'SCAN sales' description: 'FILTER x < 1'}
  vertices {name: 'unread' processor {name: 'mine'}}
  edges {from: 'sales' to: 'totals' kind: SCATTER_GATHER keys: 0 description: 'by region'}
  edges {from: 'unread' to: 'totals' kind: BROADCAST persisted: true})";

/// The first task of `totals` failed once, and has three quarters of the time and nine tenths of the rows.
RunReport totals_report() {
  const VertexReport totals{
      .tasks = 2,
      .rows_in = 1000,
      .busy_time = 50ms,
      .counters = {{"SPILLED_BYTES", 512}, {"NUM_FAILED_TASKS", 1}},
      .end = 2500ms,
      .attempts = {
          {.start = 1ms, .end = 11ms, .rows_in = 9999, .busy_time = 10ms, .outcome = AttemptOutcome::kFailed},
          {.task = 1, .start = 2ms, .end = 20ms, .rows_in = 100, .busy_time = 10ms},
          {.attempt = 1, .start = 11ms, .end = 2500ms, .rows_in = 900, .busy_time = 30ms}}};
  const VertexReport sales{.tasks = 4,
                           .rows_out = 1234567,
                           .busy_time = 150ms,
                           .counters = {{"BYTES_READ", 2048}, {"ROWS_READ", 2048}},
                           .end = 100ms};
  return {.vertices = {totals, sales, {}},
          .edges = {{.rows = 1234567,
                     .bytes = 512,
                     .spilled_bytes = 256,
                     .physical_bytes = 300,
                     .is_compressed = true},
                    {.is_persisted = true}},
          .wall_time = 2600ms,
          .counters = {{"NUM_FAILED_TASKS", 1}}};
}

TEST_CASE("EXPLAIN lists vertices after their producers") {
  CHECK(describe_dag(parse(kTotals)) == R"(sales (4 tasks)
  SCAN sales
  FILTER x < 1
unread (1 task)
  mine
totals (tasks by input size)
  <- sales SCATTER_GATHER by region
  <- unread BROADCAST persisted
  AGGREGATE
)");
}

TEST_CASE("EXPLAIN ANALYZE adds rows, bytes, times, skew, spill, retries and the critical path") {
  const RunReport report = totals_report();
  CHECK(describe_dag(parse(kTotals), &report) == R"(sales (4 tasks)
  SCAN sales
  FILTER x < 1
  [1,234,567 rows out; busy 150.0 ms (75%), done at 100.0 ms]
  [BYTES_READ 2.0 KiB, ROWS_READ 2,048]
unread (not run)
  mine
totals (2 tasks)
  <- sales SCATTER_GATHER by region [1,234,567 rows, 512 B, 300 B compressed, 256 B spilled]
  <- unread BROADCAST persisted [0 rows, 0 B]
  AGGREGATE
  [1,000 rows in; busy 50.0 ms (25%), done at 2.50 s; skew 1.5x in time, 1.8x in rows; 512 B spilled; 1 failed attempt]
critical path: sales -> totals
total 2.60 s, busy 200.0 ms, 6 tasks, 768 B spilled, 1 failed attempt
)");
}

TEST_CASE("a drawing has the same figures, and a legend of only the kinds in it") {
  const RunReport report = totals_report();
  const std::string dot = to_dot(parse(kTotals), &report);
  check_holds(
      dot, {"by region", "x &lt; 1", "1,000 rows in", "skew 1.5x", "1 failed attempt", "300 B compressed",
            "v2 -> v0 [style=dashed", "arrowhead=onormalbox", "each row to one task", "the critical path"});
  CHECK(dot.find("ONE_TO_ONE") == std::string::npos);
  CHECK(to_dot(parse(kTotals)).find("critical") == std::string::npos);
}

TEST_CASE("a drawing turns on its side when many vertices would stand side by side") {
  const auto turns = [](int sources) {
    std::string text = "vertices {name: 'sink'}";
    for (int source = 0; source < sources; ++source) {
      const std::string name = "'s" + std::to_string(source) + "'";
      text += "vertices {name: " + name + "} edges {from: " + name + " to: 'sink' kind: BROADCAST}";
    }
    return to_dot(parse(text)).find("rankdir=LR") != std::string::npos;
  };
  CHECK_FALSE(turns(3));
  CHECK(turns(9));
}

TEST_CASE("a trace gives attempts that overlap different tracks, and reuses those that are free") {
  Trace trace;
  trace.add_run(parse(kTotals), totals_report(), 1500ns);
  check_holds(trace.json(), {R"("task 0, failed","pid":2,"tid":2,"cat":"task","ts":1001.500,"dur":10000.000)",
                             R"("task 1","pid":2,"tid":3)", R"("task 0, attempt 2","pid":2,"tid":2)"});
}

struct Timing {
  int start;
  int end;
  int busy;
};

/// For a `join` of `build` and `probe`, which reads `source`. Times are in that order.
Lines critical_path(const std::vector<Timing>& timings) {
  const proto::Dag dag = parse(R"(
    vertices {name: 'join'} vertices {name: 'build'} vertices {name: 'probe'} vertices {name: 'source'}
    edges {from: 'build' to: 'join' kind: BROADCAST} edges {from: 'probe' to: 'join' kind: ONE_TO_ONE}
    edges {from: 'source' to: 'probe' kind: ONE_TO_ONE})");
  RunReport report;
  for (const auto& [start, end, busy] : timings) {
    report.vertices.push_back(
        {.tasks = end > 0, .busy_time = busy * 1ms, .start = start * 1ms, .end = end * 1ms});
  }
  const CriticalPath path = find_critical_path(DagGraph(dag), report);
  Lines names;
  for (const std::size_t vertex : path.vertices) names.push_back(dag.vertices(vertex).name());
  REQUIRE(path.edges.size() + 1 == names.size());
  for (std::size_t step = 0; step < path.edges.size(); ++step)
    CHECK(dag.edges(path.edges[step]).from() == names[step]);
  return names;
}

TEST_CASE("the critical path follows the input that was waited for longest") {
  const Lines by_build{"build", "join"};
  const Lines by_probe{"source", "probe", "join"};
  SUBCASE("though a quick one ended later") {
    CHECK(critical_path({{0, 100, 5}, {0, 80, 80}, {80, 99, 9}, {80, 98, 9}}) == by_build);
  }
  SUBCASE("though a cheap one was held back for longer by its consumer") {
    CHECK(critical_path({{0, 100, 60}, {0, 30, 30}, {30, 99, 2}, {30, 98, 3}}) == by_build);
  }
  SUBCASE("though its own time is small beside that of what feeds it") {
    CHECK(critical_path({{0, 100, 1}, {0, 30, 30}, {30, 99, 1}, {30, 98, 68}}) == by_probe);
  }
  SUBCASE("though a busier one ran in its shadow") {
    CHECK(critical_path({{0, 100, 1}, {0, 60, 400}, {0, 99, 1}, {0, 98, 98}}) == by_probe);
  }
  SUBCASE("when vertices run stage by stage") {
    CHECK(critical_path({{95, 100, 5}, {60, 95, 35}, {50, 60, 10}, {0, 50, 50}}) == by_probe);
  }
  SUBCASE("and not one that never ran") { CHECK(critical_path({{0, 2, 1}, {0, 1, 0}, {}, {}}) == by_build); }
}

TEST_CASE("any bytes are shown as one line of valid text") {
  CHECK(visible("a\n\t\x1b[0m\x7F") == R"(a\n\t\x1B[0m\x7F)");
  CHECK(visible("\u00E9\u009B\uFFFF") == "\u00E9\\u009B\\uFFFF");
  // An overlong form, a surrogate, and a character cut short.
  CHECK(valid_utf8("\xC0\x80-\xED\xA0\x80-\xE2\x82") == "\uFFFD\uFFFD-\uFFFD\uFFFD\uFFFD-\uFFFD\uFFFD");
}

TEST_CASE("text is cut and wrapped by columns") {
  CHECK(width_of("\u65E5\u672Ce\u0301") == 5);
  CHECK(shorten("\u65E5\u672C\u65E5\u672C", 6) == "\u65E5...");
  CHECK(shorten("abcdef", 6) == "abcdef");
  CHECK(shorten("abcdef", 2) == "..");
  CHECK(wrap("INNER with t ON a = b AND c = d", 26) == Lines{"INNER with t", "ON a = b AND c = d"});
  CHECK(wrap("first, second + third", 16) == Lines{"first,", "second + third"});
  CHECK(wrap("t (orc, 4 buckets) a, b, c", 24) == Lines{"t (orc, 4 buckets)", "a, b, c"});
  CHECK(wrap("abcdefgh", 3) == Lines{"abc", "def", "gh"});
}

}  // namespace
}  // namespace jaldi::testing
