#include <google/protobuf/util/message_differencer.h>

#include "tests/planner/dag_file/dag_file_fixture.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

const std::string kResult = "step { result {} }";

Value number(std::int64_t value) { return Value::integer(value); }

bool is_same_dag(const proto::DagFile& left, const proto::DagFile& right) {
  return google::protobuf::util::MessageDifferencer::Equals(left, right);
}

std::string reader(const std::string& steps) {
  return "vertex { name: 'r' step { read { from: 'a' } } " + steps + " }\n";
}

TEST_CASE_FIXTURE(DagFileFixture, "the example DAG files are the same in each printed form") {
  for (const FileStatus& file : list_data_files(*resources.files, "examples/dags")) {
    CAPTURE(file.path);
    const std::string content = read_whole_file(*resources.files, file.path);
    const std::string binary = load(content).SerializeAsString();
    CHECK(is_same_dag(load(binary), load(content)));
    CHECK(is_same_dag(load(render(content, PlanFormat::kDag)), load(binary)));
    CHECK(is_same_dag(load(render(content, PlanFormat::kJson)), load(binary)));
  }
}

TEST_CASE_FIXTURE(DagFileFixture, "a scan takes its columns from a file, and casts partition values") {
  const TemporaryFolder folder;
  const std::string files = "format { name: 'parquet' } ";
  run(table("a", "step { write { path: '" + folder.path() + "/t' " + files + "} }"));
  const std::string scan =
      "vertex { name: 's' step { scan { " + files + "location { path: '" + folder.path() +
      "/t' partition_value { sql: '\"7\"' } } partition_column { name: 'p' type: 'bigint' } "
      "filter { sql: 'a2 > p + 3' } } } " +
      kResult + " }";
  CHECK(run(scan) == Rows{{number(2), number(20), number(7)}});
  CHECK(fault("vertex { name: 's' step { scan { " + files + "location { path: '" + folder.path() +
              "/no' } } } " + kResult + " }")
            .starts_with("[path: '"));
}

TEST_CASE_FIXTURE(DagFileFixture, "join keys are brought to the type in which Hive compares them") {
  const std::string join =
      "step { hash_join { build: 'b' key { probe { sql: 'a1' } build { sql: 'k' } } select { column: 1 } } }";
  for (const char* key : {"\"2.0\"", "2.0", "2L"}) {
    const std::string build = "step { project { column { sql: '" + std::string(key) + " AS k' } } }";
    CHECK(run(table("a", join + kResult) + table("b", build) + edge("b", "a", "BROADCAST")) ==
          Rows{{number(20)}, {number(20)}});
  }
}

TEST_CASE_FIXTURE(DagFileFixture, "an error points at the field, or into its SQL") {
  const auto filter = [](const std::string& sql) {
    return table("a", "\n\tstep { filter { condition { sql: '" + sql + "' } } }" + kResult);
  };
  CHECK(fault(filter("a1 < a3 + 1")).starts_with("[a3] "));
  CHECK(fault(filter("\\x61\\x31 < a3")).starts_with("[sql: '\\x61\\x31 < a3'] "));
  CHECK(
      fault(filter("a1")).starts_with("[step { filter { condition { sql: 'a1' } } }] a filter's condition"));
  CHECK(fault(table("a", "step { project { column: [{ sql: 'a1' }, { sql: 'nope' }] } }" + kResult))
            .starts_with("[nope] "));
  CHECK(fault(table("a", "step { filtr {} }")) == "[filtr] unknown field 'filtr' in Step");
  CHECK(fault("vertex { name: 3 }").starts_with("[3] expected string"));
  CHECK(fault("") == "[] the DAG has no vertices");

  const std::string two = table("a") + reader(kResult);
  CHECK(fault(two + edge("a", "x", "BROADCAST")).starts_with("[to: 'x'] unknown vertex 'x'"));
  CHECK(fault(two + edge("a", "r", "SCATTER_GATHER key: ['a1', 'a9']")) ==
        "['a9'] 'a' yields no column 'a9'");
  CHECK(fault(two + edge("a", "r", "BROADCAST") + edge("r", "a", "BROADCAST")).find("cycle") !=
        std::string::npos);
  CHECK(fault("setting { key: 'jaldi.threads' value: 'many' }" + table("a", kResult))
            .starts_with("[setting {"));
}

TEST_CASE_FIXTURE(DagFileFixture, "an error in JSON names the field's path") {
  CHECK(fault(R"({"vertex": [{"name": "a", "step": [{"values": {}}, {"filter": {"condition": {"sql": "x"}}},
                  {"result": {}}]}]})")
            .starts_with("[] vertex[0].step[1].filter.condition.sql: "));
  CHECK_FALSE(fault(R"({"vertex": [)").empty());
}

TEST_CASE_FIXTURE(DagFileFixture, "a newer version is refused, even with fields that are unknown") {
  const std::string message = "the DAG file has version 2, but this jaldi reads only version 1";
  CHECK(fault("version: 2 novelty { a: 1 }") == "[version: 2] " + message);
  CHECK(fault(R"({"novelty": 1, "version": 2})").ends_with(message));
  CHECK(fault("\x08\x02").ends_with(message));
}

TEST_CASE_FIXTURE(DagFileFixture, "steps and edges must fit each other") {
  const std::string link = edge("a", "r", "BROADCAST");
  CHECK(fault("vertex { name: 'v' }") == "[name: 'v'] vertex 'v' has no steps");
  CHECK(fault(table("a")) == "[name: 'a'] the rows of vertex 'a' go nowhere");
  CHECK(fault("vertex { name: 'v' " + kResult + " }").ends_with("first step must be read, scan or values"));
  CHECK(fault(table("a", kResult + kResult)).ends_with("can only be a vertex's last step"));
  CHECK(fault(table("a", "step { values {} }" + kResult)).ends_with("can only be a vertex's first step"));
  CHECK(fault(reader(kResult)) == "[from: 'a'] no edge leads from 'a' to 'r'");
  CHECK(fault(table("a", kResult) + reader(kResult) + link).ends_with("so it has no rows for an edge"));
  CHECK(fault(table("a") + table("r", kResult) + link).ends_with("no step of 'r' reads the edge from 'a'"));
  CHECK(fault(table("a") + reader("step { hash_join { build: 'a' } }" + kResult) + link)
            .starts_with("[build: 'a']"));
  CHECK(
      fault(table("a") + reader(kResult) + edge("a", "r", "BROADCAST key: 'a1'")).starts_with("[key: 'a1']"));
  CHECK(fault(table("a", "step { write { buckets: 4 } }")).starts_with("[buckets: 4]"));
  CHECK(fault(table("a", "step { aggregate { mode: FINAL } }" + kResult)).ends_with("rows of a PARTIAL one"));
  CHECK(fault(table("a",
                    "step { aggregate { mode: PARTIAL measure { sql: 'min(a1)' } } }"
                    "step { aggregate { mode: FINAL measure { sql: 'max(a1)' } } }" +
                        kResult))
            .ends_with("the same functions as its PARTIAL one"));
}

TEST_CASE_FIXTURE(DagFileFixture, "damaged files are refused or read, and never crash") {
  const std::string content = read_whole_file(*resources.files, "examples/dags/shuffle_join.dag");
  Random random(1);
  std::size_t refused = 0;
  for (const std::string& whole :
       {content, load(content).SerializeAsString(), render(content, PlanFormat::kJson)}) {
    for (int round = 0; round < 300; ++round) {
      std::string damaged = whole;
      damaged[random() % damaged.size()] = damaged[random() % damaged.size()];
      if (round % 4 == 0) damaged.erase(random() % damaged.size(), random() % 40);
      refused += !fault(damaged).empty();
    }
  }
  CHECK(refused > 300);
}

}  // namespace
}  // namespace jaldi::testing
