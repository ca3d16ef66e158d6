#include <fstream>

#include "operators/expression/expr_proto.h"
#include "operators/expression/logic.h"
#include "operators/expression/value_text.h"
#include "operators/functions/function_registry.h"
#include "runtime/columns/column_builder.h"
#include "tests/operators/expression/written_expr.h"

namespace jaldi::testing {
namespace {

constexpr std::size_t kRows = 70;

struct Answer {
  std::string sql;
  /// Empty if Hive refuses it.
  std::string type;
  std::string text;
};

std::vector<Answer> read_answers() {
  std::ifstream file("tests/operators/expression/hive_answers.txt");
  std::vector<Answer> answers;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    const std::size_t first = line.find(" => "), second = line.find(" => [");
    Answer& answer = answers.emplace_back(line.substr(0, first));
    if (first == std::string::npos) continue;
    answer.type = line.substr(first + 4, second - first - 4);
    answer.text = line.substr(second + 5, line.size() - second - 6);
  }
  REQUIRE(answers.size() > 400);
  return answers;
}

std::string shown(const Column& column, std::size_t row) {
  std::string text;
  append_display_text(column, row, text);
  return text;
}

/// The call over columns that hold its arguments. In a strict call, each has NULL in one row of its own.
Expr over_columns(const Expr& call, Batch& batch) {
  std::vector<Expr> arguments;
  for (const Expr& argument : call.arguments()) {
    std::vector<Value> values(kRows, fold_constants(argument).value());
    if (call.is_strict()) values[arguments.size()] = Value();
    batch.columns.push_back(column_of(argument.type(), values));
    arguments.push_back(Expr::column(arguments.size(), argument.type()));
  }
  return call.with_arguments(arguments);
}

void check_over_columns(const Expr& call, const std::string& expected, Random& random) {
  Batch flat{.rows = kRows};
  const Expr expr = over_columns(call, flat);
  const std::size_t null_rows = call.is_strict() ? flat.columns.size() : 0;
  for (int round = 0; round < 6; ++round) {
    Batch batch = round == 0 ? flat : reencode(flat, random);
    if (round == 1 && batch.columns.size() > 1)
      batch.columns.back() = Column::repeat(flat.columns.back(), kRows - 1, kRows);
    const Column result = evaluate(expr, batch);
    CHECK(result.type() == call.type());
    if (null_rows > 0) CHECK(result.is_null(0));
    for (const std::size_t row : {null_rows, kRows - 1}) CHECK(shown(result, row) == expected);
    if (call.type().kind() == TypeKind::kBoolean && round != 1) {
      CHECK(selected_rows(expr, batch).size() == (expected == "true" ? kRows - null_rows : 0));
    }
  }
}

}  // namespace

TEST_CASE("expressions give Hive's types and values, over constants and over columns in any encoding") {
  Random random(1);
  for (const Answer& answer : read_answers()) {
    INFO(answer.sql);
    if (answer.type.empty()) {
      CHECK_THROWS_AS(evaluate(parse_expr(answer.sql), {.rows = 1}), Error);
      continue;
    }
    const Expr expr = parse_expr(answer.sql);
    CHECK(expr.type().to_string() == answer.type);
    CHECK(shown(evaluate(expr, {.rows = 3}), 2) == answer.text);
    if (!expr.is_literal()) check_over_columns(expr, answer.text, random);
  }
}

TEST_CASE("expressions come back unchanged from their messages") {
  for (const Answer& answer : read_answers()) {
    if (answer.type.empty()) continue;
    INFO(answer.sql);
    for (const Expr& expr : {parse_expr(answer.sql), fold_constants(parse_expr(answer.sql))}) {
      CHECK(from_proto(to_proto(expr), {}, FunctionRegistry::builtin()) == expr);
    }
  }
}

}  // namespace jaldi::testing
