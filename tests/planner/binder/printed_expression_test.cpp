#include <doctest/doctest.h>

#include <fstream>

#include "operators/expression/expr_text.h"
#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "planner/binder/sql_expression.h"

namespace jaldi {
namespace {

const Schema kColumns{{"i", TypeKind::kInt},
                      {"price", Type::decimal(15, 2)},
                      {"order", TypeKind::kString},
                      {"b", TypeKind::kBoolean}};

Expr bind_text(const std::string& sql) {
  return bind_sql_expression(sql, kColumns, FunctionRegistry::builtin()).bound;
}

void check_binds_back(const Expr& expr) {
  const std::string sql = to_sql(expr, [](std::uint32_t id) { return kColumns[id].name; });
  INFO(sql);
  CHECK_NOTHROW(CHECK(fold_constants(bind_text(sql)) == fold_constants(expr)));
}

}  // namespace

TEST_CASE("printed expressions bind back to the same tree") {
  for (const char* sql :
       {"i - (i - -1) * -(i + 1)", "(i | 1) & ~i ^ 2 + i", "(i = 1) = b", "(NOT b) IS NULL",
        "NOT (b OR i IN (1, 2)) AND b", "(i + 1) IS NOT NULL = b", "price * (1 - price) > 24",
        "`order` LIKE '${x}\\n\\'%' || `order`", "i DIV 2 % 3", "CASE WHEN b THEN price END",
        "named_struct('from', array(i)).`from`[0]", "CAST(i AS BIGINT) = `order`"}) {
    check_binds_back(bind_text(sql));
  }
}

TEST_CASE("printed calls and constants of every type bind back to the same value") {
  std::ifstream answers("tests/operators/expression/hive_answers.txt");
  REQUIRE(answers.is_open());
  for (std::string line; std::getline(answers, line);) {
    if (line.starts_with('#') || line.find(" => ") == std::string::npos) continue;
    const Expr expr = bind_text(line.substr(0, line.find(" => ")));
    check_binds_back(expr);
    check_binds_back(fold_constants(expr));
  }
}

}  // namespace jaldi
