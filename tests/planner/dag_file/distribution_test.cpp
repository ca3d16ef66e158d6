#include "tests/planner/dag_file/dag_file_fixture.h"

namespace jaldi::testing {
namespace {

std::string by(const std::string& keys) { return "SCATTER_GATHER key: [" + keys + "]"; }

std::string bucketed(const std::string& key, int buckets, int version = 2) {
  return by(key) + " hive_bucket { version: " + std::to_string(version) +
         " buckets: " + std::to_string(buckets) + " }";
}

std::string on(const std::string& probe, const std::string& build) {
  return " key { probe { sql: '" + probe + "' } build { sql: '" + build + "' } } ";
}

/// Vertex j joins a with b. A side is an edge's kind, or for the probe side a scan of buckets.
struct JoinDag {
  std::string probe;
  std::string build;
  std::string join = on("a1", "b1");
  int tasks = 4;
  int scanned_buckets = 0;
  std::string build_steps;
  std::string later_steps;

  [[nodiscard]] std::string text() const {
    const std::string source = scanned_buckets == 0 ? "read { from: 'a' }"
                                                    : "scan { format { name: 'orc' } column { name: 'a1' "
                                                      "type: 'int' } bucket_column: 'a1' buckets: " +
                                                          std::to_string(scanned_buckets) + " }";
    return (scanned_buckets == 0 ? table("a") + edge("a", "j", probe) : "") + table("b", build_steps) +
           edge("b", "j", build) + "vertex { name: 'j' tasks: " + std::to_string(tasks) + " step { " +
           source + " } step { hash_join { build: 'b' " + join + " } } " + later_steps +
           " step { result {} } }";
  }
};

struct DistributionFixture : DagFileFixture {
  /// "ok", or which of the refusals it is.
  [[nodiscard]] std::string verdict(const std::string& content) const {
    const std::string message = fault(content);
    for (const char* kind :
         {"not partitioned alike", "broadcast to several", "not partitioned by", "in one task"}) {
      if (message.find(kind) != std::string::npos) return kind;
    }
    return message.empty() ? "ok" : message;
  }
  [[nodiscard]] std::string verdict(const JoinDag& dag) const { return verdict(dag.text()); }
};

const std::string kApart = "not partitioned alike";
const std::string kAnywhere = "SCATTER_GATHER";

TEST_CASE_FIXTURE(DistributionFixture, "a shuffle join needs both sides scattered by matching keys") {
  const std::string both = on("a1", "b1") + on("a2", "b2");
  CHECK(verdict({by("'a1'"), by("'b1'")}) == "ok");
  CHECK(verdict({.probe = by("'a1'"), .build = by("'b1'"), .tasks = 0}) == "ok");
  CHECK(verdict({by("'a2'"), by("'b2'"), both}) == "ok");
  CHECK(verdict({by("'a2', 'a1'"), by("'b2', 'b1'"), both}) == "ok");
  CHECK(verdict({by("'a1'"), by("'b1'"), on("a1", "CAST(b1 AS BIGINT)")}) == "ok");
  CHECK(verdict({.probe = by("'a1'"), .build = by("'b2'"), .tasks = 1}) == "ok");
  CHECK(verdict({.probe = by("'a1'"),
                 .build = by("'k'"),
                 .join = on("a1", "b1 + 1"),
                 .build_steps = "step { project { column { sql: 'b1' } column { sql: 'b1 + 1 AS k' } } }"}) ==
        "ok");

  CHECK(verdict({by("'a1'"), by("'b2'")}) == kApart);
  CHECK(verdict({by("'a1', 'a2'"), by("'b1', 'b2'")}) == kApart);
  CHECK(verdict({by("'a1', 'a2'"), by("'b2', 'b1'"), both}) == kApart);
  CHECK(verdict({by("'a1'"), by("'b1'"), on("a1", "b1 + 1")}) == kApart);
  CHECK(verdict({by("'a1'"), by("'b1'"), on("a1", "CAST(b1 AS TINYINT)")}) == kApart);
  CHECK(verdict({kAnywhere, by("'b1'")}) == kApart);
  CHECK(verdict({by("'a1'"), by("'b1'"), ""}) == kApart);
  CHECK(verdict({by("'a1'"), by("'b1'"), on("a1", "b1") + "type: PROBE_ANTI null_aware: true"}) == kApart);
  CHECK(verdict({by("'a1'"), by("'b1'"), both + "type: PROBE_ANTI null_aware: true"}) == "ok");
}

TEST_CASE_FIXTURE(DistributionFixture, "a side that a join keeps may be broadcast to one task only") {
  for (const std::string type : {"BUILD_OUTER", "FULL_OUTER", "BUILD_SEMI", "BUILD_ANTI"}) {
    CHECK(verdict({kAnywhere, "BROADCAST", on("a1", "b1") + "type: " + type}) == "broadcast to several");
    CHECK(verdict({kAnywhere, "BROADCAST", on("a1", "b1") + "type: " + type, 1}) == "ok");
  }
  CHECK(verdict({kAnywhere, "BROADCAST", on("a1", "b1") + "type: PROBE_OUTER"}) == "ok");
  CHECK(verdict({"BROADCAST", kAnywhere}) == "ok");
  CHECK(verdict({"BROADCAST", kAnywhere, on("a1", "b1") + "type: PROBE_OUTER"}) == kApart);
}

TEST_CASE_FIXTURE(DistributionFixture, "buckets meet only buckets that fall to the same tasks") {
  CHECK(verdict({.build = bucketed("'b1'", 8), .scanned_buckets = 8}) == "ok");
  CHECK(verdict({.build = bucketed("'b1'", 4), .scanned_buckets = 8}) == "ok");
  CHECK(verdict({.build = bucketed("'b1'", 6), .scanned_buckets = 8}) == kApart);
  CHECK(verdict({.build = bucketed("'b2'", 8), .scanned_buckets = 8}) == kApart);
  CHECK(verdict({.build = by("'b1'"), .scanned_buckets = 8}) == kApart);
  CHECK(verdict({.build = bucketed("'b1'", 8, 1), .scanned_buckets = 8}) == kApart);
  CHECK(verdict({.build = bucketed("'b1'", 8), .join = on("a1 + 1", "b1"), .scanned_buckets = 8}) == kApart);
  CHECK(verdict({bucketed("'a1'", 4), bucketed("'b1'", 8)}) == "ok");
  CHECK(verdict({bucketed("'a1'", 4, 1), bucketed("'b1'", 4, 2)}) == kApart);
  CHECK(verdict({.probe = bucketed("'a1'", 4),
                 .build = bucketed("'b1'", 4),
                 .build_steps = "step { project { column { sql: 'CAST(b1 AS BIGINT) AS b1' } } }"}) ==
        kApart);
}

TEST_CASE_FIXTURE(DistributionFixture, "a FINAL aggregate needs each group in one task") {
  const auto grouped = [](const std::string& keys, const std::string& kind) {
    return table("a", "step { aggregate { mode: PARTIAL " + keys + " measure { sql: 'count(*) AS n' } } }") +
           edge("a", "f", kind) +
           "vertex { name: 'f' step { read { from: 'a' } } step { aggregate { mode: FINAL } } step { result "
           "{} } }";
  };
  const std::string keys = "key: [{ sql: 'a1' }, { sql: 'a2' }]";
  CHECK(verdict(grouped(keys, by("'a2', 'a1'"))) == "ok");
  CHECK(verdict(grouped(keys, by("'a2'"))) == "ok");
  CHECK(verdict(grouped(keys, by("'a1', 'n'"))) == "not partitioned by");
  CHECK(verdict(grouped(keys, kAnywhere)) == "not partitioned by");
  CHECK(verdict(grouped("", kAnywhere)) == "in one task");
  CHECK(verdict(grouped("", "BROADCAST")) == "ok");
}

TEST_CASE_FIXTURE(DistributionFixture, "partitioning outlives a join, except on a side that may be missing") {
  const auto after = [](const std::string& type, const std::string& key) {
    return JoinDag{.probe = by("'a1'"),
                   .build = by("'b1'"),
                   .join = on("a1", "b1") + "type: " + type,
                   .later_steps = "step { aggregate { mode: PARTIAL key { sql: '" + key +
                                  "' } } }"
                                  "step { aggregate { mode: FINAL } }"};
  };
  CHECK(verdict(after("INNER", "b1")) == "ok");
  CHECK(verdict(after("INNER", "b2")) == "not partitioned by");
  CHECK(verdict(after("PROBE_OUTER", "a1")) == "ok");
  CHECK(verdict(after("PROBE_OUTER", "b1")) == "not partitioned by");
  CHECK(verdict(after("FULL_OUTER", "a1")) == "not partitioned by");
  CHECK(verdict(after("BUILD_SEMI", "b1")) == "ok");
}

TEST_CASE_FIXTURE(DagFileFixture, "EXPLAIN names a join by its edges") {
  const auto has_line = [&](const JoinDag& dag, const std::string& line) {
    return render(dag.text(), PlanFormat::kText).find("\n  " + line + "\n") != std::string::npos;
  };
  CHECK(has_line({kAnywhere, "BROADCAST"}, "MAP_JOIN INNER with b ON a1 = b1"));
  CHECK(has_line({by("'a1'"), by("'b1'")}, "SHUFFLE_JOIN INNER with b ON a1 = b1"));
  CHECK(has_line({by("'a1'"), by("'b1'")}, "<- b SCATTER_GATHER by b1"));
  CHECK(has_line({.build = bucketed("'b1'", 8), .scanned_buckets = 8},
                 "BUCKET_MAP_JOIN INNER with b ON a1 = b1"));
  CHECK(has_line({.probe = kAnywhere, .build = "ONE_TO_ONE", .tasks = 1},
                 "BUCKET_MAP_JOIN INNER with b ON a1 = b1"));
  CHECK(has_line({kAnywhere, "BROADCAST", "type: PROBE_SEMI condition { sql: 'a1 < b2' }"},
                 "NESTED_LOOP_JOIN PROBE_SEMI with b WHERE a1 < b2"));
}

}  // namespace
}  // namespace jaldi::testing
