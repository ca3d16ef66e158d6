#include <boost/multiprecision/cpp_int.hpp>
#include <chrono>

#include "operators/expression/calendar.h"
#include "operators/expression/cast.h"
#include "operators/expression/logic.h"
#include "runtime/columns/column_builder.h"
#include "tests/operators/expression/written_expr.h"

namespace jaldi::testing {
namespace {

using enum TypeKind;
using Exact = boost::multiprecision::int1024_t;

Exact power_of_ten(int exponent) { return pow(Exact(10), exponent); }

/// numerator / denominator, rounded half up into `type`.
Value rounded(Exact numerator, const Exact& denominator, const Type& type) {
  if (denominator == 0) return {};
  numerator *= power_of_ten(type.scale());
  Exact quotient = numerator / denominator;
  if (abs(numerator % denominator) * 2 >= abs(denominator)) quotient += numerator.sign() * denominator.sign();
  return abs(quotient) < power_of_ten(type.precision()) ? Value::integer(static_cast<Int128>(quotient))
                                                        : Value();
}

Value exact_result(std::string_view name, const Row& row, const Schema& schema, const Type& type) {
  if (row[0].is_null() || (row[1].is_null() && name != "cast")) return {};
  const Exact unit = power_of_ten(schema[0].type.scale() + schema[1].type.scale());
  const Exact left = row[0].as_integer() * power_of_ten(schema[1].type.scale());
  if (name == "cast") return rounded(left, unit, type);
  const Exact right = row[1].as_integer() * power_of_ten(schema[0].type.scale());
  if (name == "+") return rounded(left + right, unit, type);
  if (name == "-") return rounded(left - right, unit, type);
  if (name == "*") return rounded(left * right, unit * unit, type);
  if (name == "/") return rounded(left, right, type);
  return right == 0 ? Value() : rounded(left % right, unit, type);
}

Type random_decimal_type(Random& random) {
  const int precision = 1 + random() % Type::kMaxPrecision;
  return Type::decimal(precision, random() % (precision + 1));
}

Value random_decimal(const Type& type, int bits, Random& random) {
  if (random() % 20 == 0) return {};
  const UInt128 drawn = (UInt128{random()} << 64 | random()) >> (128 - bits);
  const auto magnitude = static_cast<Int128>(std::min<UInt128>(drawn, kPowersOfTen[type.precision()] - 1));
  return Value::integer(random() % 2 ? magnitude : -magnitude);
}

using Characters = std::vector<std::string>;

Characters random_characters(const Characters& alphabet, std::size_t most, Random& random) {
  Characters drawn(random() % (most + 1));
  for (std::string& character : drawn) character = alphabet[random() % alphabet.size()];
  return drawn;
}

Value joined(std::span<const std::string> characters) {
  std::string text;
  for (const std::string& character : characters) text += character;
  return Value::string(text);
}

bool like_by_table(const Characters& text, const Characters& pattern) {
  std::vector<char> reached(text.size() + 1);
  reached[0] = true;
  for (const std::string& token : pattern) {
    std::vector<char> next(reached.size());
    for (std::size_t end = 0; end < next.size(); ++end) {
      if (token == "%") {
        next[end] = reached[end] || (end > 0 && next[end - 1]);
      } else {
        next[end] = end > 0 && reached[end - 1] &&
                    (token == "_" || token == text[end - 1] || token == "\\" + text[end - 1]);
      }
    }
    reached = next;
  }
  return reached.back();
}

}  // namespace

TEST_CASE("decimal arithmetic and casts are exact at every width") {
  for (std::size_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    const Schema schema{{"a", random_decimal_type(random)}, {"b", random_decimal_type(random)}};
    const VectorWidthLimit limit(seed / 6);
    const std::array widths{3, 20, 31, 32, 33, 61, 62, 63, 64, 100, 127};
    const int left_bits = widths[random() % widths.size()], right_bits = widths[random() % widths.size()];
    Rows rows(1 + random() % 12);
    for (Row& row : rows)
      row = {random_decimal(schema[0].type, left_bits, random),
             random_decimal(schema[1].type, right_bits, random)};
    const std::string name = std::array{"+", "-", "*", "/", "%", "cast"}[seed % 6];
    const Expr expr = name == "cast" ? make_cast(parse_expr("a", schema), schema[1].type)
                                     : parse_expr("a " + name + " b", schema);
    std::vector<Value> expected;
    for (const Row& row : rows) expected.push_back(exact_result(name, row, schema, expr.type()));
    INFO("seed ", seed);
    for (int round = 0; round < 3; ++round)
      REQUIRE(values_of(evaluate(expr, reencode(batch_of(schema, rows), random))) == expected);
  }
}

TEST_CASE("long decimal types stay in 64 bits while their values allow it") {
  const Schema schema{{"price", Type::decimal(15, 2)}, {"rate", Type::decimal(15, 2)}};
  const Expr charge = parse_expr("price * (1 - rate) * (1 + rate)", schema);
  CHECK(charge.type() == Type::decimal(38, 6));
  const Column result = evaluate(charge, batch_of(schema, {{Value::integer(10'000), Value::integer(10)}}));
  CHECK(result.storage() == Storage::kInt64);
  CHECK(result.value_at(0) == Value::integer(99'000'000));
}

TEST_CASE("LIKE agrees with a table of partial matches") {
  for (std::size_t seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    const VectorWidthLimit limit(seed);
    const Characters pattern = random_characters({"a", "a", "b", "é", "%", "%", "_", "\\%"}, 8, random);
    std::vector<Value> texts;
    std::vector<RowId> expected;
    for (RowId row = 0; row < 20; ++row) {
      const Characters text =
          random_characters({"a", "a", "b", "é", "%", "日"}, row % 4 == 0 ? 90 : 7, random);
      texts.push_back(joined(text));
      if (like_by_table(text, pattern)) expected.push_back(row);
    }
    const Expr like = make_call("like", {Expr::column(0, kString), Expr::literal(joined(pattern), kString)});
    INFO("seed ", seed);
    REQUIRE(selected_rows(like, {{column_of(kString, texts)}, texts.size()}) == expected);
  }
}

TEST_CASE("substr counts characters") {
  const Schema schema{{"s", kString}, {"from", kBigInt}, {"count", kBigInt}};
  Random random(3);
  Rows rows;
  std::vector<Value> expected;
  for (int i = 0; i < 3000; ++i) {
    const Characters text =
        random_characters({"a", "b", "c", "d", "e", "f", "g", "h", "é", "日"}, 20, random);
    const int size = text.size(), from = static_cast<int>(random() % 45) - 22,
              count = static_cast<int>(random() % 22) - 1;
    const int start = from < 0 ? size + from : std::max(from - 1, 0);
    rows.push_back({joined(text), Value::integer(from), Value::integer(count)});
    const bool inside = start >= 0 && start < size;
    expected.push_back(inside ? joined(std::span(text).subspan(start, std::clamp(count, 0, size - start)))
                              : Value::string(""));
  }
  const Column result = evaluate(parse_expr("substr(s, from, count)", schema), batch_of(schema, rows));
  CHECK(values_of(result) == expected);
}

TEST_CASE("the calendar agrees with the standard library's") {
  for (std::int32_t days = -800'000; days < 3'000'000; days += 13) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(days))};
    const CivilDate date = civil_from_days(days);
    if (std::chrono::year(date.year) / date.month / date.day != expected || days_from_civil(date) != days)
      FAIL("day ", days);
  }
  CHECK(days_from_civil({2000, 3, 1}) == 11'017);
}

TEST_CASE("values come back from their text") {
  Random random(4);
  for (const Type& type :
       std::vector<Type>{kBoolean, kTinyInt, kBigInt, kFloat, kDouble, Type::decimal(38, 38),
                         Type::decimal(38, 0), Type::decimal(9, 3)}) {
    std::vector<Value> values(300);
    for (Value& value : values) value = random_value(type, random, 1'000'000);
    CHECK(values_of(cast_column(cast_column(reencode(column_of(type, values), random), kString), type)) ==
          values);
  }
}

}  // namespace jaldi::testing
