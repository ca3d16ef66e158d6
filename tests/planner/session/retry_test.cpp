#include <thread>

#include "engine/run_report.h"
#include "operators/functions/function_registry.h"
#include "planner/dag_file/dag_file.h"
#include "tests/planner/session/session_fixture.h"
#include "tests/support/faulty_file_system.h"

namespace jaldi::testing {
namespace {

struct FaultySession {
  FaultySession() {
    run("CREATE TABLE numbers (n INT);"
        "INSERT INTO numbers VALUES (1), (2), (3); INSERT INTO numbers VALUES (4), (5), (6);");
  }

  std::string run(const std::string& script) {
    Transcript transcript;
    session.run_script({"job.hql", script}, transcript);
    return transcript.text;
  }

  /// Makes the file system fail at the given one of its next steps of that kind.
  void fail_at(std::string_view failing_action, int number) {
    has_failed = false;
    steps = 0;
    files->before = [=, this, planner = std::this_thread::get_id()](std::string_view action,
                                                                    const std::string& path) {
      // Reading statistics and keeping the commit's journal are no task's work.
      if (path.find(".jaldi-journal") != std::string::npos) return;
      if (action == "read" && std::this_thread::get_id() == planner) return;
      if (action != failing_action || steps++ != number) return;
      has_failed = true;
      throw Error(ErrorCode::kIo, "the disk hiccuped");
    };
  }

  /// Hidden ones too.
  std::size_t count_entries(const std::string& table) { return files->list(warehouse + "/" + table).size(); }

  TemporaryFolder folder;
  std::string warehouse = folder.path() + "/warehouse";
  std::shared_ptr<FaultyFileSystem> files = std::make_shared<FaultyFileSystem>();
  Session session{SessionFixture::settings_for(warehouse), FunctionRegistry::builtin(), files};
  std::atomic<int> steps = 0;
  std::atomic<bool> has_failed = false;
};

TEST_CASE_FIXTURE(FaultySession, "an insert gets over any one failed read or write") {
  struct Target {
    std::string layout;
    std::string partition;
    std::size_t entries;
  };
  const std::vector<Target> targets{{"(n INT, k INT) STORED AS PARQUET", "", 3},
                                    {"(n INT, k INT) CLUSTERED BY (n) INTO 2 BUCKETS STORED AS ORC", "", 2},
                                    {"(n INT) PARTITIONED BY (k INT)", "PARTITION (k)", 2}};
  for (const Target& target : targets) {
    for (const std::string engine : {"tez", "mr"}) {
      run("SET hive.execution.engine=" + engine + "; SET mapred.reduce.tasks=3;" +
          "SET hive.exec.dynamic.partition.mode=nonstrict; DROP TABLE IF EXISTS t; CREATE TABLE t " +
          target.layout);
      for (const std::string action : {"read", "create", "write", "close"}) {
        // The first of these steps, and the last.
        for (const bool is_last : {false, true}) {
          INFO(target.layout, " on ", engine, ": ", action, " ", is_last);
          const std::string insert =
              "INSERT OVERWRITE TABLE t " + target.partition +
              " SELECT a.n, max(b.n % 2) FROM numbers a JOIN numbers b ON a.n = b.n GROUP BY a.n";
          fail_at(action, -1);
          if (is_last) run(insert);
          fail_at(action, is_last ? steps - 1 : 0);
          run(insert);
          CHECK((has_failed || is_last));
          files->before = nullptr;
          CHECK(run("SELECT n, k FROM t ORDER BY n") == "1,1\n2,0\n3,1\n4,0\n5,1\n6,0\n");
          CHECK(count_entries("t") == target.entries);
        }
      }
    }
  }
}

TEST_CASE_FIXTURE(FaultySession, "an insert whose commit fails leaves the table as it was") {
  // Two files are set aside before the new one is moved in.
  fail_at("rename", 2);
  CHECK_THROWS_WITH(run("INSERT OVERWRITE TABLE numbers VALUES (9)"), doctest::Contains("the disk hiccuped"));
  CHECK(run("SELECT sum(n) FROM numbers") == "21\n");
  CHECK(count_entries("numbers") == 2);
}

TEST_CASE_FIXTURE(FaultySession, "one sink's failed commit takes back the other's") {
  folder.write("a/old", "7\n");
  folder.write("b/old", "8\n");
  std::string text = R"(vertex { name: "in" step { scan { location: ")" + warehouse +
                     R"(/numbers" format: "tsv" column: "n int" } } })";
  for (const std::string sink : {"a", "b"}) {
    text += "vertex { name: '" + sink + "' step { read: 'in' } step { write { path: '" + folder.path() + "/" +
            sink + "' format: 'tsv' overwrite: true } } } edge { from: 'in' to: '" + sink +
            "' kind: ONE_TO_ONE }";
  }
  const proto::DagFile dag = load_dag_file(text, session.functions(), session.resources());
  // Each sink sets one file aside and moves one in.
  fail_at("rename", 3);
  Transcript transcript;
  CHECK_THROWS_WITH(session.run_dag(dag, transcript), "the disk hiccuped");
  for (const std::string sink : {"/a", "/b"}) {
    const auto entries = files->list(folder.path() + sink);
    REQUIRE(entries.size() == 1);
    CHECK(entries[0].path.ends_with("/old"));
  }
}

TEST_CASE_FIXTURE(FaultySession, "a scan of any format gets over a failed read") {
  for (const std::string format : {"ORC", "PARQUET"}) {
    run("CREATE TABLE t STORED AS " + format + " AS SELECT n FROM numbers");
    fail_at("read", 0);
    CHECK(run("SELECT sum(n * n) FROM t; DROP TABLE t") == "91\n");
    CHECK(has_failed);
  }
}

TEST_CASE_FIXTURE(FaultySession, "a query gets over any one damaged page that it has spilled") {
  run("SET jaldi.spill.force=true; SET jaldi.threads=1");
  for (const std::string engine : {"tez", "mr"}) {
    run("SET hive.execution.engine=" + engine);
    int damaged = 0;
    do {
      CAPTURE(damaged);
      steps = 0;
      files->after_scratch_read = [&](std::span<char> bytes) {
        if (steps++ == damaged) bytes.front() ^= 1;
        return true;
      };
      CHECK(run("SELECT sum(top) FROM (SELECT max(b.n) AS top FROM numbers a JOIN numbers b ON a.n = b.n "
                "GROUP BY a.n % 3 ORDER BY top DESC LIMIT 2) t") == "11\n");
      CHECK(files->open_scratch_files == 0);
    } while (++damaged < steps);
    CHECK(damaged > 2);
  }
}

TEST_CASE_FIXTURE(FaultySession, "a query is retried only until rows have reached the client") {
  run("SET jaldi.threads=1");
  const auto fail_to_open_second_file = [&] {
    has_failed = false;
    files->before = [&](std::string_view action, const std::string& path) {
      if (action == "open" && path.ends_with("_copy_1") && !has_failed.exchange(true)) {
        throw Error(ErrorCode::kIo, "the disk hiccuped");
      }
    };
  };
  fail_to_open_second_file();
  CHECK(run("SELECT sum(n) FROM numbers") == "21\n");
  CHECK(has_failed);
  fail_to_open_second_file();
  const std::string analysis = run("EXPLAIN ANALYZE SELECT sum(n) FROM numbers");
  CHECK(analysis.find("1 failed") != std::string::npos);
  CHECK(analysis.find("ROWS_READ 6") != std::string::npos);
  fail_to_open_second_file();
  CHECK_THROWS_WITH(run("SELECT n FROM numbers"), doctest::Contains("the disk hiccuped"));
}

}  // namespace
}  // namespace jaldi::testing
