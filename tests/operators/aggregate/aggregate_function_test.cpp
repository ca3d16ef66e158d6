// Types and values here are Hive 4.1's, unless a comment says otherwise.

#include <cmath>

#include "tests/operators/aggregate/aggregate_query.h"

namespace jaldi::testing {
namespace {

const Value kNull;
const Int128 kLargest = kPowersOfTen[38] - 1;

Value number(Int128 value) { return Value::integer(value); }
Value real(double value) { return Value::floating(value); }
Value text(const char* value) { return Value::string(value); }

std::string result_type(const std::string& function, const std::string& argument) {
  return make_aggregate_call(function, {Expr::column(0, parse_type(argument))}).type.to_string();
}

/// Checks that it is the same when each value comes through a state of its own.
Value result_of(const std::string& function, const std::string& type, const std::vector<Value>& values) {
  const AggregateQuery query{schema_of_types({type}), 0, {{function, {0}}}};
  StageHarness harness(aggregate_settings(1));
  Rows rows;
  std::vector<Batch> states;
  for (const Value& value : values) {
    rows.push_back({value});
    states.push_back(query.partial(harness, {batch_of(query.schema, {{value}})}).at(0));
  }
  const Rows result = rows_of(query.complete(harness, {batch_of(query.schema, rows)}));
  REQUIRE(result.size() == 1);
  CHECK(rows_of(query.final(harness, states)) == result);
  return result[0][0];
}

TEST_CASE("aggregate functions have Hive's result types") {
  CHECK(result_type("sum", "tinyint") == "bigint");
  CHECK(result_type("sum", "float") == "double");
  CHECK(result_type("sum", "string") == "double");
  CHECK(result_type("sum", "char(4)") == "double");
  CHECK(result_type("sum", "decimal(7,2)") == "decimal(17,2)");
  CHECK(result_type("sum", "decimal(38,0)") == "decimal(38,0)");
  CHECK(result_type("avg", "tinyint") == "double");
  CHECK(result_type("avg", "varchar(4)") == "double");
  CHECK(result_type("avg", "decimal(7,2)") == "decimal(11,6)");
  CHECK(result_type("avg", "decimal(38,0)") == "decimal(38,0)");
  CHECK(result_type("avg", "decimal(38,36)") == "decimal(38,36)");
  CHECK(result_type("variance", "decimal(7,2)") == "double");
  CHECK(result_type("std", "tinyint") == "double");
  CHECK(result_type("max", "struct<x:int>") == "struct<x:int>");
  CHECK(result_type("collect_set", "char(4)") == "array<char(4)>");
  CHECK(result_type("collect_set", "map<int,int>") == "array<map<int,int>>");
}

TEST_CASE("aggregate functions refuse what Hive refuses") {
  CHECK_THROWS_WITH(result_type("sum", "boolean"), "sum takes a number or a string, not boolean");
  CHECK_THROWS_WITH(result_type("avg", "date"), "avg takes a number or a string, not date");
  CHECK_THROWS_WITH(result_type("min", "array<map<int,int>>"),
                    "min cannot order values of type array<map<int,int>>");
  CHECK_THROWS_WITH(result_type("summ", "int"), "unknown aggregate function 'summ'");
  CHECK_THROWS_WITH(make_aggregate_call("sum", {}), "sum takes 1 argument, not 0");
}

TEST_CASE("aggregates of no rows and of only NULLs") {
  for (const std::vector<Value>& values : {std::vector<Value>{}, {kNull, kNull}}) {
    CHECK(result_of("count", "int", values) == number(0));
    CHECK(result_of("collect_list", "int", values) == Value::list({}));
    CHECK(result_of("collect_set", "int", values) == Value::list({}));
    for (const char* function : {"sum", "avg", "min", "max", "any_value", "variance", "stddev_samp"}) {
      CHECK(result_of(function, "decimal(7,2)", values) == kNull);
      CHECK(result_of(function, "string", values) == kNull);
    }
  }
}

TEST_CASE("sums and averages of strings skip what is not a number") {
  CHECK(result_of("sum", "string", {text("1.5"), text("x"), text("1.5")}) == real(3));
  CHECK(result_of("avg", "string", {text("1.5"), text("x"), text("1.5")}) == real(1.5));
  CHECK(result_of("sum", "string", {text("x")}) == kNull);
}

TEST_CASE("decimal averages round half up") {
  CHECK(result_of("avg", "decimal(7,2)", {number(1), number(1), number(0)}) == number(6667));
  CHECK(result_of("avg", "decimal(7,2)", {number(-1)}) == number(-10000));
  CHECK(result_of("avg", "decimal(38,0)", {number(-1), number(-2)}) == number(-2));
}

TEST_CASE("integer sums wrap, and decimal sums overflow to NULL") {
  CHECK(result_of("sum", "bigint", {number(INT64_MAX), number(1)}) == number(INT64_MIN));
  const std::vector<Value> too_much{number(kLargest), number(kLargest), number(1)};
  CHECK(result_of("sum", "decimal(38,0)", too_much) == kNull);
  CHECK(result_of("avg", "decimal(38,0)", too_much) == kNull);
  CHECK(result_of("sum", "decimal(38,0)", {number(-kLargest), number(-1)}) == kNull);
  // By arithmetic: four times this wraps 128 bits back into the type's range.
  CHECK(result_of("sum", "decimal(38,0)", std::vector(4, number(kLargest))) == kNull);
  CHECK(result_of("sum", "decimal(38,0)", {number(kLargest), number(-1)}) == number(kLargest - 1));
}

TEST_CASE("an overflow in one partial sum is not undone by another") {
  const AggregateQuery query{schema_of_types({"decimal(38,0)"}), 0, {{"sum", {0}}}};
  StageHarness harness(aggregate_settings(1));
  const auto state_of = [&](const Rows& rows) {
    return query.partial(harness, {batch_of(query.schema, rows)})[0];
  };
  const std::vector states{state_of(Rows(5, {number(kLargest)})), state_of({{number(-kLargest)}})};
  CHECK(rows_of(query.final(harness, states)) == Rows{{kNull}});
}

TEST_CASE("variances") {
  const auto of = [](const char* function, double offset = 0) {
    return result_of(function, "double", {real(offset + 1), kNull, real(offset + 2), real(offset + 4)})
        .as_floating();
  };
  const auto near = [](double value) { return doctest::Approx(value).epsilon(1e-14); };
  for (const char* name : {"variance", "var_pop"}) CHECK(of(name) == near(1.555555555555556));
  for (const char* name : {"std", "stddev", "stddev_pop"}) CHECK(of(name) == near(1.2472191289246473));
  CHECK(of("var_samp") == near(2.333333333333334));
  CHECK(of("stddev_samp") == near(1.5275252316519468));
  CHECK(result_of("variance", "double", {real(4)}) == real(0));
  CHECK(result_of("var_samp", "double", {real(4)}) == kNull);
  CHECK(result_of("stddev_samp", "double", {real(4)}) == kNull);
  // By arithmetic: a variance does not depend on the mean.
  CHECK(of("variance", 1e12) == near(1.555555555555556));
}

TEST_CASE("NaN is the largest value to min and max") {
  CHECK(result_of("min", "double", {real(NAN), real(1), real(2)}) == real(1));
  CHECK(result_of("max", "double", {real(NAN), real(1), real(2)}) == real(NAN));
}

TEST_CASE("collected values keep their order") {
  const std::vector values{text("x"), kNull, text("1.5"), text("x")};
  CHECK(result_of("collect_list", "string", values) == Value::list({text("x"), text("1.5"), text("x")}));
  CHECK(result_of("collect_set", "string", values) == Value::list({text("x"), text("1.5")}));
}

TEST_CASE("any_value finds the value that is not NULL") {
  Random random(1);
  for (const char* type : {"int", "double", "decimal(30,2)", "string", "map<int,string>"}) {
    const Value value = random_value(parse_type(type), random, 1000, 0);
    CHECK(result_of("any_value", type, {kNull, value, kNull, value}) == value);
  }
}

TEST_CASE("a FINAL aggregate checks its input against its step") {
  const AggregateQuery query{schema_of_types({"string", "int"}), 1, {{"count", {1}}}};
  StageHarness harness;
  const proto::Aggregate step = query.step(proto::Aggregate::FINAL);
  CHECK_THROWS_WITH(harness.make(step, query.schema),
                    "a FINAL aggregate expects bigint in its input 'c1', not int");
  CHECK_THROWS_WITH(harness.make(step, schema_of_types({"string"})),
                    "a FINAL aggregate has 2 keys and measures, but its input has 1 columns");
}

}  // namespace
}  // namespace jaldi::testing
