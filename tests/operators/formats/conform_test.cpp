#include "operators/formats/conform.h"

#include "operators/expression/calendar.h"
#include "operators/formats/hybrid_calendar.h"
#include "runtime/columns/column_builder.h"
#include "tests/support/rows.h"

namespace jaldi::testing {
namespace {

Value conformed(const Value& value, const char* stored, const char* declared) {
  const Column column = conform(column_of(parse_type(stored), {&value, 1}), parse_type(declared));
  CHECK(column.type() == parse_type(declared));
  return column.value_at(0);
}

TEST_CASE("a column of the declared type is not touched") {
  const Column column = column_of(TypeKind::kInt, Row{Value::integer(1)});
  CHECK(conform(column, TypeKind::kInt).is_same(column));
}

TEST_CASE("stored values conform to the declared type") {
  CHECK(conformed(Value::string("ab  "), "string", "char(6)") == Value::string("ab"));
  CHECK(conformed(Value::string("naïve"), "binary", "varchar(3)") == Value::string("naï"));
  CHECK(conformed(Value::integer(7), "int", "decimal(20,2)") == Value::integer(700));
  CHECK_THROWS_WITH(conformed(Value::integer(7), "int", "array<int>"), "cannot read int as array<int>");
}

TEST_CASE("struct fields conform by name at any depth") {
  const Value stored = Value::list({Value::list({Value::integer(1), Value::string("x")}), Value()});
  CHECK(conformed(stored, "array<struct<a:int,b:string>>", "array<struct<b:string,c:date,a:bigint>>") ==
        Value::list({Value::list({Value::string("x"), Value(), Value::integer(1)}), Value()}));
}

TEST_CASE("the hybrid calendar is Julian before October 1582") {
  CHECK(hybrid_from_proleptic(days_from_civil({1582, 10, 15})) == days_from_civil({1582, 10, 15}));
  CHECK(hybrid_from_proleptic(days_from_civil({1582, 10, 4})) == days_from_civil({1582, 10, 14}));
  CHECK(hybrid_from_proleptic(days_from_civil({1500, 1, 1})) == days_from_civil({1500, 1, 10}));
  CHECK(hybrid_from_proleptic(days_from_civil({1, 1, 1})) == -719'164);
  for (std::int32_t day = days_from_civil({1, 1, 1}); day < days_from_civil({1582, 10, 5}); day += 7) {
    REQUIRE(proleptic_from_hybrid(hybrid_from_proleptic(day)) == day);
  }
}

}  // namespace
}  // namespace jaldi::testing
