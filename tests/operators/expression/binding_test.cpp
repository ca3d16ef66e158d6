#include "operators/expression/expr_proto.h"
#include "operators/expression/expr_text.h"
#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "tests/operators/expression/written_expr.h"

namespace jaldi::testing {
namespace {

using enum TypeKind;

const Schema kColumns{
    {"i", kInt},     {"big", kBigInt},          {"price", Type::decimal(15, 2)}, {"x", kDouble},
    {"s", kString},  {"v", Type::varchar(5)},   {"c", Type::fixed_char(5)},      {"d", kDate},
    {"b", kBoolean}, {"ltz", kTimestampLocalTz}};

std::string bound(std::string_view sql) { return sql_of(parse_expr(sql, kColumns), kColumns); }

std::optional<ErrorCode> failure(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

}  // namespace

TEST_CASE("a comparison converts its constant instead of its column wherever that is exact") {
  CHECK(bound("d >= '1995-01-01'") == "d >= DATE '1995-01-01'");
  CHECK(bound("d <= (DATE '1998-12-01' - INTERVAL '90 00:00:00' DAY TO SECOND)") == "d <= DATE '1998-09-02'");
  CHECK(bound("price < 24") == "price < CAST(24.00 AS DECIMAL(15,2))");
  CHECK(bound("(0.06 - 0.01) <= price") == "CAST(0.05 AS DECIMAL(15,2)) <= price");
  CHECK(bound("big = 5") == "big = 5L");
  CHECK(bound("big = '9007199254740993'") == "big = 9007199254740993L");
  CHECK(bound("i = 5L") == "i = 5");
  CHECK(bound("i = 5.0D") == "i = 5");
  CHECK(bound("x > 1.5") == "x > 1.5D");
  CHECK(bound("s = CAST('a' AS varchar(3))") == "s = 'a'");
  CHECK(bound("v = 'abc'") == "v = CAST('abc' AS VARCHAR(5))");
  CHECK(bound("c = 'abc  '") == "c = CAST('abc' AS CHAR(5))");
  CHECK(bound("i IN (1L, '2', 3.0, NULL)") == "i IN (1, 2, 3, CAST(NULL AS INT))");
}

TEST_CASE("a comparison casts its column where the constant would change") {
  CHECK(bound("i < 1.5") == "CAST(i AS DECIMAL(11,1)) < CAST(1.5 AS DECIMAL(11,1))");
  CHECK(bound("i = 4294967297L") == "CAST(i AS BIGINT) = 4294967297L");
  CHECK(bound("price = 0.001") == "CAST(price AS DECIMAL(16,3)) = CAST(0.001 AS DECIMAL(16,3))");
  CHECK(bound("v = 'abcdef'") == "CAST(v AS STRING) = 'abcdef'");
  CHECK(bound("s = 1") == "CAST(s AS DOUBLE) = 1.0D");
  CHECK(bound("d < TIMESTAMP '2020-01-01 10:00:00'") ==
        "CAST(d AS TIMESTAMP) < TIMESTAMP '2020-01-01 10:00:00'");
}

TEST_CASE("any two columns that compare end with one type, and resolve again to the same call") {
  for (const Field& left : kColumns) {
    for (const Field& right : kColumns) {
      Expr equal;
      if (failure([&] { equal = parse_expr(left.name + " = " + right.name, kColumns); })) continue;
      CHECK(equal.arguments()[0].type() == equal.arguments()[1].type());
      CHECK(from_proto(to_proto(equal), kColumns, FunctionRegistry::builtin()) == equal);
    }
  }
}

TEST_CASE("a BIGINT compares exactly with a string") {
  const Schema schema{{"big", kBigInt}, {"s", kString}};
  Rows rows;
  for (const char* text :
       {"9007199254740992", "9007199254740993", "9007199254740993.5", "1e30", "-1e30", "x"}) {
    rows.push_back({Value::integer(9007199254740993), Value::string(text)});
  }
  const Batch batch = batch_of(schema, rows);
  CHECK(selected_rows(parse_expr("big = s", schema), batch) == std::vector<RowId>{1});
  CHECK(selected_rows(parse_expr("big < s", schema), batch) == std::vector<RowId>{2, 3});
  CHECK(selected_rows(parse_expr("big > s", schema), batch) == std::vector<RowId>{0, 4});
}

TEST_CASE("decimals compare exactly even if no type holds both") {
  const Schema schema{{"whole", Type::decimal(38, 0)}, {"fine", Type::decimal(38, 10)}};
  const Int128 huge = kPowersOfTen[37], one = kPowersOfTen[10];
  const Batch batch = batch_of(schema, {{Value::integer(1), Value::integer(one + 1)},
                                        {Value::integer(1), Value::integer(one)},
                                        {Value::integer(huge), Value::integer(huge)},
                                        {Value::integer(-huge), Value::integer(-huge)}});
  const auto rows = [&](std::string_view sql) { return selected_rows(parse_expr(sql, schema), batch); };
  CHECK(rows("whole = fine") == std::vector<RowId>{1});
  CHECK(rows("whole < fine") == std::vector<RowId>{0, 3});
  CHECK(rows("whole > 0.6") == std::vector<RowId>{0, 1, 2});
  CHECK(rows("whole = 1.2").empty());
  CHECK(rows("fine < 10000000000000000000000000000000000000").size() == 4);
}

TEST_CASE("only an integer literal counts by its digits in decimal arithmetic") {
  CHECK(parse_expr("price * 100L", kColumns).type() == Type::decimal(19, 2));
  CHECK(parse_expr("price * (1 + 2)", kColumns).type() == Type::decimal(26, 2));
  CHECK(parse_expr("price / i", kColumns).type() == Type::decimal(26, 13));
}

TEST_CASE("expressions print with only the parentheses they need") {
  CHECK(bound("(i + 1) * i - (i - 2)") == "(i + 1) * i - (i - 2)");
  CHECK(bound("(i * 2) + (i % 3)") == "i * 2 + i % 3");
  CHECK(bound("(b OR b) AND not(i = 1) AND isnull(s)") == "((b OR b) AND NOT i = 1) AND s IS NULL");
  CHECK(bound("negative(negative(i))") == "-(-i)");
  CHECK(bound("if(b, 1, NULL)") == "CASE WHEN b THEN 1 END");
  CHECK(bound("s LIKE 'it\\'s\\n\\\\${'") == "s LIKE 'it\\'s\\n\\\\\\044{'");
  CHECK(sql_of(fold_constants(parse_expr("map(1Y, named_struct('a', array(1.5)))"))) ==
        "map(1Y, named_struct('a', array(1.5)))");
  CHECK(quote_name("a_1") == "a_1");
  CHECK(quote_name("Select") == "`Select`");
  CHECK(quote_name("a`b c") == "`a``b c`");
}

TEST_CASE("AND and OR are built and split without their neutral terms") {
  const Expr a = parse_expr("i = 1", kColumns), b = parse_expr("b", kColumns);
  CHECK(make_and({}) == Expr::boolean(true));
  CHECK(make_or({Expr::boolean(false), a}) == a);
  CHECK(split_and(Expr::boolean(true)).empty());
  CHECK(split_and(make_call(calls::kAnd, {make_and({a, b}), a})) == std::vector{a, b, a});
}

TEST_CASE("folding leaves what fails or is random, and tells the two zeros apart") {
  CHECK(sql_of(fold_constants(parse_expr("(1 + 2) DIV 0"))) == "3L DIV 0L");
  CHECK(sql_of(fold_constants(parse_expr("rand() + (1 + 2)"))) == "rand() + 3.0D");
  CHECK(parse_expr("0.0D") != parse_expr("-0.0D"));
}

TEST_CASE("calls that cannot be right are refused with their cause") {
  CHECK(failure([] { bound("substrr(s, 1)"); }) == ErrorCode::kUnknownName);
  CHECK(failure([] { bound("d * 2"); }) == ErrorCode::kType);
  CHECK(failure([] { bound("1.5 DIV 2"); }) == ErrorCode::kType);
  CHECK(failure([] { bound("reflect('java.lang.System', 'gc')"); }) == ErrorCode::kUnsupported);
  CHECK(failure([] { bound("struct_field(struct(1), 'nope')"); }) == ErrorCode::kUnknownName);
  CHECK(failure([] { evaluate(parse_expr("'a' RLIKE '('"), {.rows = 1}); }) == ErrorCode::kInvalid);
  CHECK(failure([] { evaluate(parse_expr("repeat('abc', 2000000000)"), {.rows = 1}); }) == ErrorCode::kLimit);
  CHECK(failure([] {
          Expr deep = Expr::column(0, kInt);
          for (std::uint32_t i = 0; i < Expr::kMaxDepth; ++i) deep = make_call(calls::kNegate, {deep});
        }) == ErrorCode::kLimit);
}

TEST_CASE("every function refuses or resolves any arguments, and runs on what it accepts") {
  Schema schema = kColumns;
  for (const char* type :
       {"void", "binary", "float", "timestamp", "interval_day_time", "array<string>", "map<string,int>"}) {
    schema.push_back({type, parse_type(type)});
  }
  Random random(2);
  Rows rows(3);
  for (Row& row : rows) {
    for (const Field& field : schema)
      row.push_back(field.type == kInt ? Value::integer(2) : random_value(field.type, random));
  }
  const Batch batch = batch_of(schema, rows);
  for (const std::string& name : FunctionRegistry::builtin().names()) {
    INFO(name);
    for (int round = 0; round < 120; ++round) {
      std::vector<Expr> arguments(random() % 4);
      for (Expr& argument : arguments) {
        const std::size_t column = random() % schema.size();
        argument = Expr::column(column, schema[column].type);
      }
      CHECK(failure([&] {
              const Expr call = make_call(name, arguments);
              CHECK(from_proto(to_proto(call), schema, FunctionRegistry::builtin()) == call);
              CHECK(evaluate(call, reencode(batch, random)).type() == call.type());
            }) != ErrorCode::kInternal);
    }
  }
}

TEST_CASE("messages that do not fit their input are refused") {
  const auto read = [](const proto::Expression& message) {
    return failure([&] { from_proto(message, kColumns, FunctionRegistry::builtin()); });
  };
  CHECK(read({}) == ErrorCode::kInvalid);
  CHECK(read(to_proto(Expr::column(99, kInt))) == ErrorCode::kInvalid);
  CHECK(read(to_proto(Expr::column(0, kString))) == ErrorCode::kType);
  for (const char* type : {"tinyint", "boolean", "decimal(2,0)", "string", "double", "array<int>"}) {
    proto::Expression literal = to_proto(parse_expr("300"));
    literal.set_type(type);
    CHECK(read(literal) == ErrorCode::kType);
  }
}

}  // namespace jaldi::testing
