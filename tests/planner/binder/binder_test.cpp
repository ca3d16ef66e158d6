#include "planner/binder/binder.h"

#include <doctest/doctest.h>

#include <array>

#include "operators/expression/expr_text.h"
#include "operators/functions/function_registry.h"
#include "planner/binder/sql_expression.h"
#include "planner/sql/parser.h"
#include "runtime/text.h"
#include "tests/support/temporary_folder.h"

namespace jaldi {
namespace {

/// Such as "Filter(Scan)"; a join is named by its type.
std::string shape_of(const Plan& plan) {
  constexpr std::array kNodes{"Scan",      "Values", "Filter",     "Project", "Expand", "Explode", "",
                              "Aggregate", "Sort",   "Distribute", "Limit",   "Union",  "Shared"};
  constexpr std::array kJoins{"Inner", "Left", "Full", "Semi", "Anti", "Mark", "Single"};
  const auto* join = plan.as<plan::Join>();
  const std::string name =
      join ? kJoins.at(static_cast<std::size_t>(join->type)) : kNodes.at(plan.node().index());
  std::vector<std::string> inputs;
  for (const Plan& input : plan.inputs()) inputs.push_back(shape_of(input));
  return inputs.empty() ? name : name + "(" + jaldi::join(inputs, ",") + ")";
}

struct BinderFixture {
  BinderFixture() { create("t", {{"a", TypeKind::kInt}, {"b", TypeKind::kString}}); }

  void create(const std::string& name, Schema columns) const {
    REQUIRE(catalog->create_table(
        {.database = "default", .name = name, .columns = std::move(columns), .location = "/t"}));
  }
  [[nodiscard]] BoundQuery bind(const std::string& sql) const {
    return bind_query(*parse_query(sql),
                      {*catalog, *files, FunctionRegistry::builtin(), settings, "default"});
  }
  [[nodiscard]] std::string shape(const std::string& sql) const { return shape_of(bind(sql).plan); }

  testing::TemporaryFolder folder;
  std::unique_ptr<Catalog> catalog = std::make_unique<Catalog>(open_metastore({}, folder.path()));
  std::shared_ptr<FileSystem> files = make_local_file_system();
  Settings settings;
};

TEST_CASE_FIXTURE(BinderFixture, "subqueries become lateral joins below the step that reads them") {
  CHECK(shape("select a from t where exists (select b from t u where u.a = t.a)") ==
        "Filter(Mark(Scan,Filter(Scan)))");
  CHECK(shape("select a from t group by a having sum(a) > (select max(a) from t)") ==
        "Filter(Single(Aggregate(Scan),Aggregate(Scan)))");
  CHECK(shape("select sum((select max(a) from t)) from t") == "Aggregate(Single(Scan,Aggregate(Scan)))");
  const BoundQuery in = bind("select a in (select a from t) from t");
  const plan::Join& join = *in.plan.as<plan::Join>();
  CHECK(join.lateral);
  CHECK(join.in_comparison.is_call(calls::kEqual));
  CHECK(in.outputs == ColumnIds{join.mark});
}

TEST_CASE_FIXTURE(BinderFixture, "ORDER BY in a subquery lasts only under a LIMIT") {
  CHECK(shape("select * from (select a from t order by b) s") == "Scan");
  CHECK(shape("select * from (select a from t order by b limit 1) s") == "Limit(Sort(Scan))");
  CHECK(shape("(select a from t order by b)") == "Sort(Scan)");
}

TEST_CASE_FIXTURE(BinderFixture, "a run of unions is one node with at most one DISTINCT") {
  CHECK(shape("select a from t union select a from t union all select a from t union select a from t") ==
        "Aggregate(Union(Scan,Scan,Scan,Scan))");
  CHECK(shape("select a from t union select a from t union all select a from t union all select a from t") ==
        "Union(Aggregate(Union(Scan,Scan)),Scan,Scan)");
}

TEST_CASE_FIXTURE(BinderFixture, "an aggregate that is written twice is computed once") {
  const Plan plan = bind("select sum(a), sum(t.a), sum(distinct a) from t").plan;
  CHECK(plan.as<plan::Aggregate>()->measures.size() == 2);
}

TEST_CASE_FIXTURE(BinderFixture, "a random operand of BETWEEN or CASE is drawn once") {
  CHECK(shape("select a from t where rand() between 0.1 and 0.2") == "Filter(Project(Scan))");
  const std::string key = "case cast(rand() * 2 as int) when 0 then 'x' when 1 then 'y' end";
  CHECK(shape("select " + key + " from t group by " + key) == "Aggregate(Project(Scan))");
}

TEST_CASE_FIXTURE(BinderFixture, "results are named as in Hive") {
  CHECK(bind("select A, t.b, a + 1, *, 1 as X, named_struct('f', 1).f, 2 from t").output_names ==
        std::vector<std::string>{"a", "b", "_c2", "a", "b_1", "x", "f", "_c6"});
}

TEST_CASE_FIXTURE(BinderFixture, "every column of a very wide table can be named") {
  Schema columns;
  std::vector<std::string> sums;
  for (int i = 0; i < 5000; ++i) {
    columns.push_back({"c" + std::to_string(i), TypeKind::kInt});
    sums.push_back("sum(w." + columns.back().name + ")");
  }
  create("w", columns);
  CHECK(bind("select " + join(sums, ",") + " from w").plan.outputs().size() == 5000);
}

TEST_CASE_FIXTURE(BinderFixture, "WITH queries that pile up or multiply are refused") {
  const auto chain = [](int length, const std::string& pattern) {
    std::string sql = "with w0 as (select 1 a)";
    for (int i = 1; i <= length; ++i) {
      std::string body = pattern;
      for (std::size_t at; (at = body.find('@')) != std::string::npos;)
        body.replace(at, 1, "w" + std::to_string(i - 1));
      sql += ", w" + std::to_string(i) + " as (" + body + ")";
    }
    return sql + " select * from w" + std::to_string(length);
  };
  CHECK(bind(chain(200, "select a + 1 a from @ where a > 0")).outputs.size() == 1);
  CHECK_THROWS_WITH(static_cast<void>(bind(chain(300, "select a from @"))), doctest::Contains("250 levels"));
  CHECK_THROWS_WITH(static_cast<void>(bind(chain(40, "select a from @ union all select a from @"))),
                    doctest::Contains("100000 steps"));
  CHECK_THROWS_WITH(
      static_cast<void>(bind(chain(240, "select distinct max(a) + 1 a from @ where a > 0 limit 1"))),
      doctest::Contains("on top of one another"));
}

const Schema kInput{{"Price", Type::decimal(9, 2)}, {"o.key", TypeKind::kBigInt}, {"day", TypeKind::kDate}};

TEST_CASE("an expression that stands alone reads columns by position") {
  const FunctionRegistry& functions = FunctionRegistry::builtin();
  for (const char* sql : {"o.key", "`o.key`"}) {
    const Named<Expr> key = bind_sql_expression(sql, kInput, functions);
    CHECK(key.bound == Expr::column(1, TypeKind::kBigInt));
    CHECK(key.name == "o.key");
  }
  CHECK(bind_sql_expression("price * 2 AS Twice", kInput, functions).name == "Twice");
  CHECK(bind_sql_expression("price * 2", kInput, functions).name.empty());
  CHECK(bind_sql_aggregate("sum(price) as total", kInput, functions).bound.type == Type::decimal(19, 2));
  CHECK_THROWS_WITH(bind_sql_expression("sum(price)", kInput, functions), doctest::Contains("not allowed"));
  CHECK_THROWS_WITH(bind_sql_expression("(select 1)", kInput, functions), doctest::Contains("subquery"));
  CHECK_THROWS_WITH(bind_sql_aggregate("price", kInput, functions), doctest::Contains("aggregate function"));
}

TEST_CASE("a printed expression binds to the same tree") {
  const FunctionRegistry& functions = FunctionRegistry::builtin();
  for (const char* sql :
       {"price * (1 - price) > -0.05", "o.key in (1, -2, 3) or not o.key between 5 and 7", "-o.key - -1",
        "day + interval 3 months < date '2020-02-29'", "case o.key when 1 then 'it\\'s\\n${x}' end",
        "cast(price as string) not like '\\%_'", "(price is null) = (day is not null)",
        "coalesce(price, 1, null)"}) {
    const Expr bound = bind_sql_expression(sql, kInput, functions).bound;
    const std::string printed = to_sql(bound, [](std::uint32_t position) { return kInput[position].name; });
    INFO(printed);
    CHECK(bind_sql_expression(printed, kInput, functions).bound == bound);
  }
}

}  // namespace
}  // namespace jaldi
