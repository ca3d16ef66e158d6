#include <atomic>

#include "tests/engine/test_dag.h"
#include "tests/support/faulty_file_system.h"

namespace jaldi::testing {
namespace {

constexpr std::int64_t kRowsPerTask = 3000;

/// A vertex, a task and an attempt.
using Culprit = std::tuple<std::string, std::size_t, std::size_t>;

Phase throwing(ErrorCode code) {
  return stepping([code](Outputs&) -> Demand { throw Error(code, "on purpose"); });
}

/// How each attempt ended, by task: "FS K" is a task that failed and then succeeded, and one that was killed.
std::string outcomes(const VertexReport& vertex) {
  std::map<std::size_t, std::string> by_task;
  for (const AttemptReport& attempt : vertex.attempts) {
    CHECK(attempt.attempt == by_task[attempt.task].size());
    by_task[attempt.task] += "SFK"[static_cast<int>(attempt.outcome)];
  }
  std::string text;
  for (const auto& [task, letters] : by_task) text += (text.empty() ? "" : " ") + letters;
  return text;
}

/// "source" -> "middle" -> "sink", with two tasks each. Attempts fail once they have done all their work.
struct Chain {
  Chain() {
    resources.files = files;
    add("source", [](const TaskInfo& task) {
      return stepping([task](Outputs& out) {
        out.emit(count_from(kRowsPerTask * task.index, kRowsPerTask));
        task.counters->add("MADE", kRowsPerTask);
        return Demand::kEnough;
      });
    });
    add("middle", [](const TaskInfo&) { return forwarding(0); });
    add("sink", [this](const TaskInfo& task) { return received.phase(0, task); });
  }

  void add(const std::string& name, const std::function<Phase(const TaskInfo&)>& work) {
    dag.scripted_vertex(name, 2, [=, this](const VertexContext& context) {
      Script script{.task = [=, this](const TaskInfo& task) {
        Phases phases{work(task)};
        if (std::ranges::count(culprits, Culprit(name, task.index, task.attempt)))
          phases.push_back(throwing(code));
        return phases;
      }};
      if (name == "sink") received.by_task.clear();
      if (name == failing_shared_phase && context.attempt == 0) script.shared.push_back(throwing(code));
      if (!can_discard) return script;
      script.on_discard = [=, this](const TaskInfo& task) {
        if (name == "sink") received.by_task.erase(task.index);
      };
      return script;
    });
  }

  void connect(bool is_first_persisted, bool is_second_persisted,
               proto::EdgeKind kind = proto::SCATTER_GATHER) {
    const auto keys =
        kind == proto::SCATTER_GATHER ? std::vector<std::uint32_t>{0} : std::vector<std::uint32_t>{};
    dag.edge("source", "middle", kind, keys).set_persisted(is_first_persisted);
    dag.edge("middle", "sink", kind, keys).set_persisted(is_second_persisted);
  }

  /// Checks that every row arrives and is counted once, and returns the outcomes of all attempts.
  std::string run() {
    report = dag.run(resources);
    CHECK(received.sorted() == numbers_below(2 * kRowsPerTask));
    CHECK(report.vertices[0].counters.at("MADE") == 2 * kRowsPerTask);
    CHECK(report.vertices[1].rows_in == 2 * kRowsPerTask);
    CHECK(report.vertices[1].rows_out == 2 * kRowsPerTask);
    for (const EdgeReport& edge : report.edges) CHECK(edge.rows == 2 * kRowsPerTask);
    return outcomes(report.vertices[0]) + ", " + outcomes(report.vertices[1]) + ", " +
           outcomes(report.vertices[2]);
  }

  /// Damages the page of the given read of a scratch file.
  void damage_read(int number) {
    resources.settings.set("jaldi.spill.force", "true");
    files->after_scratch_read = [number, reads = 0](std::span<char> bytes) mutable {
      if (number < 0 || reads++ == number) bytes.back() ^= 1;
      return true;
    };
  }

  // One thread, so that the order of attempts is known.
  Resources resources = resources_with(1);
  std::shared_ptr<FaultyFileSystem> files = std::make_shared<FaultyFileSystem>();
  std::vector<Culprit> culprits;
  std::string failing_shared_phase;
  ErrorCode code = ErrorCode::kTransient;
  bool can_discard = true;
  Received received;
  TestDag dag;
  RunReport report;
};

TEST_CASE("between persisted edges, only the failed task runs again") {
  for (const proto::EdgeKind kind : {proto::SCATTER_GATHER, proto::ONE_TO_ONE}) {
    Chain chain;
    chain.connect(true, true, kind);
    chain.culprits = {{"source", 0, 0}, {"middle", 1, 0}, {"middle", 1, 1}, {"middle", 1, 2}, {"sink", 0, 0}};
    CHECK(chain.run() == "FS S, S FFFS, FS S");
    CHECK(chain.report.counters == CounterValues{{"TOTAL_LAUNCHED_TASKS", 11},
                                                 {"NUM_SUCCEEDED_TASKS", 6},
                                                 {"NUM_FAILED_TASKS", 5},
                                                 {"NUM_KILLED_TASKS", 0}});
    CHECK(chain.dag.calls("middle") == "release commit");
  }
}

TEST_CASE_FIXTURE(Chain, "a processor that cannot discard an attempt is made anew") {
  connect(true, true);
  can_discard = false;
  culprits = {{"middle", 1, 0}};
  CHECK(run() == "S S, KS FS, S S");
  CHECK(dag.calls("middle") == "release abort release commit");
}

TEST_CASE_FIXTURE(Chain, "a failure reruns its pipelined region, and nothing before a persisted edge") {
  connect(true, false);
  culprits = {{"sink", 1, 0}};
  CHECK(run() == "S S, KS KS, KS FS");
  CHECK(dag.calls("source") == "release commit");
  CHECK(dag.calls("sink") == "release abort release commit");
  CHECK(report.vertices[2].counters == CounterValues{{"NUM_FAILED_TASKS", 1}, {"NUM_KILLED_TASKS", 1}});
}

TEST_CASE_FIXTURE(Chain, "a failure reruns nothing after a persisted edge") {
  connect(false, true);
  culprits = {{"middle", 1, 0}};
  CHECK(run() == "KS KS, KS FS, S S");
  CHECK(dag.calls("sink") == "release commit");
}

TEST_CASE_FIXTURE(Chain, "a failed shared phase runs again") {
  connect(true, true);
  failing_shared_phase = "middle";
  CHECK(run() == "S S, S S, S S");
  CHECK(outcomes({.attempts = report.vertices[1].shared_attempts}) == "FS");
}

TEST_CASE("a task that has emitted nothing runs again alone, even in a pipeline") {
  TestDag dag;
  Received received;
  const auto source = [](const TaskInfo& task) {
    return Phases{task.attempt == 0 ? throwing(ErrorCode::kIo) : counting(10, 10)};
  };
  dag.vertex("source", 1, Script{.task = source, .on_discard = [](const TaskInfo&) {}});
  dag.vertex("sink", 1, received.script());
  dag.edge("source", "sink", proto::BROADCAST);
  CHECK(outcomes(dag.run(resources_with(2)).vertices[1]) == "S");
  CHECK(received.sorted() == numbers_below(10));
}

TEST_CASE_FIXTURE(Chain, "the fourth failure of a task ends the run, and names its cause") {
  connect(false, false);
  for (const std::size_t attempt : {0, 1, 2, 3}) culprits.emplace_back("middle", 1, attempt);
  const Error error = error_of([&] { run(); });
  CHECK(error.code() == ErrorCode::kTransient);
  CHECK(error.what() == std::string("on purpose (task 1 of vertex 'middle' failed 4 times)"));
  CHECK(resources.memory->used() == 0);
  resources.settings.set("tez.am.task.max.failed.attempts", "5");
  run();
}

TEST_CASE_FIXTURE(Chain, "a fatal error is not retried") {
  connect(true, true);
  culprits = {{"middle", 0, 0}};
  code = ErrorCode::kData;
  CHECK(error_of([&] { run(); }).what() == std::string("on purpose"));
  CHECK(dag.calls("source") == "release abort");
}

TEST_CASE("a missing file is not retried") {
  TestDag dag;
  int attempts = 0;
  const Resources resources = resources_with(1);
  dag.vertex("scan", 1,
             [&](const TaskInfo&) { return ++attempts, resources.files->open("no/such/file"), Phases{}; });
  CHECK(error_of([&] { dag.run(resources); }).what() ==
        std::string("no/such/file: cannot open: No such file or directory"));
  CHECK(attempts == 1);
}

TEST_CASE("nothing is retried once a processor has forbidden it") {
  TestDag dag;
  dag.scripted_vertex("client", 1, [](const VertexContext& context) {
    return Script{
        [&](const TaskInfo&) { return context.forbid_retries(), Phases{throwing(ErrorCode::kIo)}; }};
  });
  CHECK(error_of([&] { dag.run(resources_with(1)); }).what() == std::string("on purpose"));
  CHECK(dag.calls("client") == "release abort");
}

TEST_CASE_FIXTURE(Chain, "a damaged page reruns its producer and all that read it") {
  connect(true, true, proto::ONE_TO_ONE);
  SUBCASE("on the first edge") {
    damage_read(1);
    CHECK(run() == "KS KS, KS KS, S S");
    CHECK(report.vertices[0].counters.at("NUM_FAILED_TASKS") == 1);
  }
  SUBCASE("on the second") {
    damage_read(3);
    CHECK(run() == "S S, KS KS, KS KS");
  }
  SUBCASE("but not for ever") {
    damage_read(-1);
    CHECK(error_of([&] { run(); }).what() ==
          std::string(
              "a page of intermediate rows is damaged (the output of vertex 'source' was lost 4 times)"));
  }
  CHECK(files->open_scratch_files == 0);
}

TEST_CASE_FIXTURE(Chain, "the mr engine persists every edge and runs stage by stage") {
  connect(false, false);
  resources = resources_with(4, {{"hive.execution.engine", "MR"}});
  run();
  for (const std::size_t edge : {0, 1}) {
    CHECK(report.edges[edge].is_persisted);
    for (const AttemptReport& before : report.vertices[edge].attempts) {
      for (const AttemptReport& after : report.vertices[edge + 1].attempts) CHECK(before.end <= after.start);
    }
  }
  CHECK(error_of([] { resources_with(1, {{"hive.execution.engine", "flink"}}); }).what() ==
        std::string("hive.execution.engine must be tez, mr or spark, not 'flink'"));
}

TEST_CASE("spill space comes back as a long chain moves on") {
  constexpr int kLength = 14;
  Resources resources = resources_with(2, {{"hive.execution.engine", "mr"}, {"jaldi.spill.force", "true"}});
  const auto files = std::make_shared<FaultyFileSystem>();
  resources.files = files;
  TestDag dag;
  std::uint64_t most_bytes = 0;
  dag.vertex("0", {counting(2'000'000, 4096)});
  for (int index = 1; index < kLength; ++index) {
    dag.vertex(std::to_string(index), 1, [&](const TaskInfo&) {
      most_bytes = std::max<std::uint64_t>(most_bytes, files->scratch_bytes);
      return Phases{forwarding(0)};
    });
    dag.edge(std::to_string(index - 1), std::to_string(index), proto::ONE_TO_ONE);
  }
  const std::uint64_t edge_bytes = dag.run(resources).edges[0].spilled_bytes;
  CHECK(most_bytes >= edge_bytes);
  CHECK(most_bytes < 9 * edge_bytes);
}

}  // namespace
}  // namespace jaldi::testing
