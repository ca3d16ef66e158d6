#include "tests/planner/dag_file/dag_file_fixture.h"

namespace jaldi::testing {
namespace {

TEST_CASE_FIXTURE(DagFileFixture, "a printed file reads as one written by hand") {
  const std::string written = R"(name: "totals"
setting: "jaldi.batch.rows=100"
setting: "jaldi.threads=3"

vertex {
  name: "sales"
  step { scan {
    location: "data/sales"
    format: "orc"
    column: "region string, amount int"
    filter: "region <> 'north'"
    select: ["amount", "region"]
  } }
  step { aggregate { mode: PARTIAL key: "region" measure: "sum(amount) AS revenue" } }
}

vertex {
  name: "totals"
  step { read: "sales" }
  step { aggregate: FINAL }
  step { result {} }
}

edge { from: "sales" to: "totals" kind: SCATTER_GATHER key: "region" }
)";
  CHECK(render(written, PlanFormat::kDag) == written);
  CHECK(render(written, PlanFormat::kText) == R"(sales (1 task)
  SCAN data/sales (orc) amount, region
    WHERE region <> 'north'
  AGGREGATE PARTIAL sum(amount) AS revenue BY region
totals (tasks by input size)
  <- sales SCATTER_GATHER by region
  READ sales
  AGGREGATE FINAL sum(amount) AS revenue BY region
  RESULT region, revenue
)");
}

TEST_CASE_FIXTURE(DagFileFixture, "awkward names and values survive printing") {
  const std::string content = table("a", R"(
      step { project {
        column { sql: 'a1' name: 'Two "Words`\n' }
        column { sql: 'a1 AS twin' }
        column { sql: 'a2 AS twin' }
        column { literal { string: '\377\000\\${x}' } type: 'string' }
        column { literal { string: '${x} \'é\'' } type: 'string' }
        column { literal { floating: -0.0 } type: 'double' }
        column { literal { floating: nan } type: 'double' }
        column { literal {} type: 'array<int>' }
      } }
      step { sort { key { value { column: 2 type: 'int' } descending: true } limit: 0 } }
      step { result {} })");
  for (const PlanFormat format : {PlanFormat::kDag, PlanFormat::kJson}) {
    const std::string printed = render(content, format);
    CAPTURE(printed);
    CHECK(load(printed).SerializeAsString() == load(content).SerializeAsString());
    CHECK(printed.find("${") == std::string::npos);
  }
}

}  // namespace
}  // namespace jaldi::testing
