#include "operators/expression/evaluator.h"

#include <utility>

#include "operators/expression/comparison.h"
#include "operators/expression/logic.h"
#include "operators/expression/range_test.h"
#include "operators/expression/scalar_function.h"
#include "runtime/columns/column_builder.h"
#include "tests/operators/expression/written_expr.h"

namespace jaldi::testing {
namespace {

using enum TypeKind;

bool compares(std::string_view name, std::weak_ordering order) {
  if (name == calls::kNotEqual) return order != 0;
  return name.find(order < 0 ? '<' : order > 0 ? '>' : '=') != std::string_view::npos;
}

Value model_connective(const std::vector<Value>& values, bool decisive) {
  if (std::ranges::count(values, Value::boolean(decisive)) > 0) return Value::boolean(decisive);
  return std::ranges::count(values, Value()) > 0 ? Value() : Value::boolean(!decisive);
}

Value model_comparison(std::string_view name, const Value& left, const Value& right) {
  return left.is_null() || right.is_null() ? Value() : Value::boolean(compares(name, left <=> right));
}

/// SQL's three-valued logic, one row at a time.
Value model(const Expr& expr, const Row& row) {
  if (expr.kind() != Expr::Kind::kCall) return expr.is_column() ? row[expr.column_id()] : expr.value();
  std::vector<Value> values;
  for (const Expr& argument : expr.arguments()) values.push_back(model(argument, row));
  const std::string& name = expr.function_name();
  if (name == "and" || name == "or") return model_connective(values, name == "or");
  if (name == "not") return model_comparison("=", values[0], Value::boolean(false));
  if (name == "isnull" || name == "isnotnull")
    return Value::boolean(values[0].is_null() == (name == "isnull"));
  if (name == "<=>") return Value::boolean(values[0] == values[1]);
  if (name == "coalesce") return values[0].is_null() ? values[1] : values[0];
  if (name == "case")
    return values[0] == Value::boolean(true)   ? values[1]
           : values[2] == Value::boolean(true) ? values[3]
                                               : values[4];
  if (name == "greatest")
    return values[0].is_null() || values[1].is_null() ? Value() : std::max(values[0], values[1]);
  if (name != "in") return model_comparison(name, values[0], values[1]);
  std::vector<Value> matches;
  for (std::size_t i = 1; i < values.size(); ++i)
    matches.push_back(model_comparison("=", values[0], values[i]));
  return model_connective(matches, true);
}

/// Random expressions and rows over three columns of one type.
struct Generator {
  Type type;
  Random random;

  Value value(double null_chance = 0.1) { return random_value(type, random, 12, null_chance); }
  Expr literal() { return Expr::literal(value(0.03), type); }
  Expr column() { return Expr::column(random() % 3, type); }
  Schema schema() const { return {{"a", type}, {"b", type}, {"c", type}}; }

  Rows rows(std::size_t count) {
    const double null_chance = random() % 2 * 0.2;
    Rows made(count);
    for (Row& row : made) row = {value(null_chance), value(null_chance), value(null_chance)};
    return made;
  }

  Expr scalar(int depth) {
    switch (random() % (depth > 0 ? 7 : 4)) {
      case 0: return literal();
      case 4: return make_call("coalesce", {scalar(depth - 1), scalar(depth - 1)});
      case 5: return make_call("greatest", {scalar(depth - 1), scalar(depth - 1)});
      case 6:
        return make_call("case", {condition(depth - 1), scalar(depth - 1), condition(depth - 1),
                                  scalar(depth - 1), scalar(depth - 1)});
      default: return column();
    }
  }

  Expr in_list(int depth) {
    std::vector<Expr> arguments{scalar(depth), random() % 4 == 0 ? column() : literal()};
    for (int more = random() % 12; more > 0; --more) arguments.push_back(literal());
    return make_call("in", arguments);
  }

  Expr condition(int depth) {
    const auto comparison = [&] { return kComparisonNames[random() % kComparisonNames.size()]; };
    switch (random() % (depth > 0 ? 9 : 6)) {
      case 0: return make_call(random() % 2 ? "isnull" : "isnotnull", {scalar(depth)});
      case 1: return in_list(depth - 1);
      case 2: {
        const Expr subject = column();
        return make_call(random() % 2 ? "and" : "or", {make_call(comparison(), {subject, literal()}),
                                                       make_call(comparison(), {literal(), subject})});
      }
      case 6: return make_call("not", {condition(depth - 1)});
      case 7:
      case 8:
        return make_call(random() % 2 ? "and" : "or",
                         {condition(depth - 1), condition(depth - 1), condition(depth - 1)});
      default: return make_call(random() % 8 ? comparison() : "<=>", {scalar(depth - 1), scalar(depth - 1)});
    }
  }
};

const std::vector<Type> kTypes{kBoolean, kSmallInt, kInt,    kBigInt,   Type::decimal(30, 2),
                               kFloat,   kDouble,   kString, kTimestamp};

Column dictionary_of(const Column& base, const std::vector<RowId>& codes) {
  return Column::dictionary(base, Buffer::copy_of<RowId>(codes), codes.size());
}

/// An identity function that counts the rows it is given.
Expr counted(const Expr& argument, std::size_t& rows) {
  const auto kernel = [&rows](const KernelInput& input) {
    rows += input.rows;
    return input.arguments[0];
  };
  return Expr::call(std::make_shared<ScalarFunction>(ScalarFunction{.name = "counted", .kernel = kernel}),
                    {argument}, argument.type());
}

}  // namespace

TEST_CASE("random conditions and branches agree with a model of three-valued logic") {
  for (std::size_t seed = 0; seed < 900; ++seed) {
    Generator generator{kTypes[seed % kTypes.size()], Random(seed)};
    const VectorWidthLimit limit(seed / kTypes.size());
    const std::array expressions{generator.condition(seed % 4), generator.scalar(2)};
    INFO("seed ", seed, ": ", sql_of(expressions[0], generator.schema()));
    Evaluator evaluator(expressions);
    Predicate predicate(expressions[0]);
    const Rows rows = generator.rows(generator.random() % 90);
    std::vector<Value> truths, scalars;
    std::vector<RowId> passing;
    for (const Row& row : rows) {
      if (truths.emplace_back(model(expressions[0], row)) == Value::boolean(true))
        passing.push_back(truths.size() - 1);
      scalars.push_back(model(expressions[1], row));
    }
    Batch batch = batch_of(generator.schema(), rows);
    for (int round = 0; round < 5; ++round) {
      const std::vector<Column> results = evaluator.evaluate(batch);
      REQUIRE(values_of(results[0]) == truths);
      REQUIRE(values_of(results[1]) == scalars);
      REQUIRE(std::ranges::equal(predicate.select(batch), passing));
      if (round % 2 == 0)
        batch = reencode(batch, generator.random);  // Otherwise, cached dictionaries come again.
    }
  }
}

TEST_CASE("a range test never rules out rows that pass") {
  std::size_t ruled_out = 0;
  for (std::size_t seed = 0; seed < 4000; ++seed) {
    Generator generator{kTypes[seed % kTypes.size()], Random(seed)};
    const Expr condition = generator.condition(seed % 3);
    const Rows rows = generator.rows(1 + seed % 4);
    const bool may_pass = may_be_true(condition, [&](std::uint32_t column) {
      ColumnRange range{.may_have_nulls = false, .may_have_values = false};
      for (const Row& row : rows) {
        const Value& value = row[column];
        (value.is_null() ? range.may_have_nulls : range.may_have_values) = true;
        if (value.is_null() || (generator.type.is_floating() && value.as_floating() != value.as_floating()))
          continue;
        range.min = range.min.is_null() ? value : std::min(range.min, value);
        range.max = std::max(range.max, value);
      }
      return range;
    });
    ruled_out += !may_pass;
    INFO("seed ", seed);
    for (const Row& row : rows) REQUIRE((may_pass || model(condition, row) != Value::boolean(true)));
  }
  CHECK(ruled_out > 500);
}

TEST_CASE("a range test sees through casts and LIKE prefixes") {
  const Schema schema{{"i", kInt}, {"s", kString}};
  const std::array<ColumnRange, 2> ranges{
      {{Value::integer(10), Value::integer(20), false}, {Value::string("dog"), Value::string("fox")}}};
  const auto may = [&](std::string_view sql) {
    return may_be_true(parse_expr(sql, schema), [&](std::uint32_t column) { return ranges[column]; });
  };
  for (const char* sql : {"i < 10.5", "s LIKE 'do%'", "s LIKE '%z'", "not(s LIKE 'a%')", "(i + 1) = 5"}) {
    CHECK_MESSAGE(may(sql), sql);
  }
  for (const char* sql :
       {"i < 9.5", "i IN (1, 21)", "isnull(i)", "s LIKE 'cat%'", "s LIKE 'g_'", "not(i >= 10)"})
    CHECK_MESSAGE(!may(sql), sql);
}

TEST_CASE("rows that a branch does not take cannot make it fail") {
  const Schema schema{{"a", kBigInt}, {"b", kBigInt}};
  const Batch batch = batch_of(schema, {{Value::integer(6), Value::integer(0)},
                                        {Value(), Value::integer(3)},
                                        {Value::integer(8), Value::integer(2)}});
  const auto values = [&](std::string_view sql) {
    return to_string(Value::list(values_of(evaluate(parse_expr(sql, schema), batch))));
  };
  const auto list = [](std::initializer_list<int> numbers) {
    std::vector<Value> members;
    for (const int number : numbers) members.push_back(Value::integer(number));
    return to_string(Value::list(members));
  };
  CHECK(values("if(b = 0, -1, 6 DIV b)") == list({-1, 2, 3}));
  CHECK(values("coalesce(a, 6 DIV b)") == list({6, 2, 8}));
  CHECK(values("(b = 0) OR ((6 DIV b) = 2)") == list({1, 1, 0}));
  CHECK(selected_rows(parse_expr("(b <> 0) AND ((a DIV b) = 4)", schema), batch) == std::vector<RowId>{2});
  CHECK_THROWS_AS(values("a DIV b"), Error);

  const Batch without_zero{{Column(), dictionary_of(batch.columns[1], {1, 2, 2, 1})}, 4};
  CHECK(selected_rows(parse_expr("(6 DIV b) = 3", schema), without_zero) == std::vector<RowId>{1, 2});
  CHECK(evaluate(parse_expr("6 DIV b", schema), without_zero).value_at(3) == Value::integer(2));
}

TEST_CASE("what expressions share is computed once, and a small dictionary only by its entries") {
  std::size_t rows = 0;
  const Expr shared = counted(Expr::column(0, kInt), rows), other = Expr::column(1, kInt);
  const std::vector<Value> entries{Value::integer(1), Value::integer(2), Value::integer(3), Value()};
  const Column base = column_of(kInt, entries);
  const std::array expressions{make_call("+", {shared, other}),
                               make_call("if", {make_call("isnull", {other}), other, shared})};
  Evaluator evaluator(expressions);

  evaluator.evaluate({{base, base}, 4});
  CHECK(std::exchange(rows, 0) == 4);

  const Column codes = dictionary_of(base, std::vector<RowId>(100, 2));
  for (int batch = 0; batch < 3; ++batch)
    CHECK(evaluator.evaluate({{codes, codes}, 100})[0].value_at(99) == Value::integer(6));
  CHECK(std::exchange(rows, 0) == 4);

  const Column few = dictionary_of(column_of(kInt, std::vector<Value>(1000, Value::integer(1))), {5, 7});
  evaluator.evaluate({{few, few}, 2});
  CHECK(rows == 2);
}

TEST_CASE("IN finds members of a list of 100,000 values") {
  std::vector<Expr> arguments{Expr::column(0, kBigInt)};
  for (int i = 0; i < 100'000; ++i) arguments.push_back(Expr::literal(Value::integer(i * 3), kInt));
  const std::vector<Value> values{Value::integer(299'997), Value::integer(4), Value(), Value::integer(0)};
  CHECK(selected_rows(make_call("in", arguments), {{column_of(kBigInt, values)}, 4}) ==
        std::vector<RowId>{0, 3});
}

TEST_CASE("rand with a seed gives Java's numbers, and two calls are not one") {
  CHECK(evaluate(parse_expr("rand(42)"), {.rows = 2}).value_at(0) == Value::floating(0.7275636800328681));
  CHECK(selected_rows(parse_expr("rand() = rand()"), {.rows = 100}).empty());
}

}  // namespace jaldi::testing
