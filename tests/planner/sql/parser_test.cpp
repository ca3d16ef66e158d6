#include "planner/sql/parser.h"

#include <random>

#include "planner/sql/lexer.h"
#include "planner/sql/limits.h"
#include "tests/support/rows.h"

namespace jaldi {
namespace {

ast::Expression parsed(std::string_view sql) { return *parse_named_expression(sql).value; }
ast::Literal literal(std::string_view sql) { return std::get<ast::Literal>(parsed(sql).node); }

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::optional<Error> failure_of(std::string_view sql) {
  try {
    parse_statement(sql);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

TEST_CASE("operators bind as in Hive") {
  for (const auto& [bare, bracketed] : std::initializer_list<std::pair<const char*, const char*>>{
           {"a or b and not c", "a or (b and (not c))"},
           {"not a = b is null", "not ((a = b) is null)"},
           {"a < b = c", "(a < b) = c"},
           {"a - b - c", "(a - b) - c"},
           {"a | b & c || d + e * f ^ -g", "a | (b & (c || (d + (e * (f ^ (-g))))))"},
           {"a between b and c and d", "(a between b and c) and d"},
           {"a not in (b) or c not like d", "(not (a in (b))) or (not (c like d))"},
           {"a is distinct from b", "not (a <=> b)"},
           {"-a[1].b", "-((a[1]).b)"},
           {"substring(a from b for c)", "substring(a, b, c)"},
           {"extract(year from a)", "year(a)"},
           {"int(a)", "cast(a as integer)"},
           {"/*+ hint */ A -- note\n", "`a`"}}) {
    INFO(bare);
    CHECK(parsed(bare) == parsed(bracketed));
  }
  CHECK_FALSE(parsed("a - b - c") == parsed("a - (b - c)"));
}

TEST_CASE("numbers have Hive's types") {
  for (const auto& [sql, type] :
       std::initializer_list<std::pair<const char*, const char*>>{{"2147483647", "int"},
                                                                  {"2147483648", "bigint"},
                                                                  {"-2147483648", "bigint"},
                                                                  {"9223372036854775808", "decimal(19,0)"},
                                                                  {"1Y", "tinyint"},
                                                                  {"1s", "smallint"},
                                                                  {"1L", "bigint"},
                                                                  {"1.50", "decimal(2,1)"},
                                                                  {"0.05", "decimal(2,2)"},
                                                                  {"10.0", "decimal(2,0)"},
                                                                  {"0.00", "decimal(1,0)"},
                                                                  {"0.0001000000", "decimal(4,4)"},
                                                                  {"100BD", "decimal(3,0)"},
                                                                  {"1e0", "double"},
                                                                  {"1.5D", "double"}}) {
    INFO(sql);
    CHECK(literal(sql).type.to_string() == type);
  }
  CHECK(literal("-12.50").value == Value::integer(-125));
  CHECK(literal("1.5e2BD").value == Value::integer(150));
  CHECK(literal("25e-1").value == Value::floating(2.5));
  CHECK(literal("0." + repeated("9", 40)).value == Value::integer(1));
  CHECK_THROWS_WITH(parsed("128Y"), "this number does not fit its type");
  CHECK(parsed("2024_sales").as<ast::ColumnName>());
}

TEST_CASE("strings have Hive's escapes") {
  CHECK(literal(R"('it''s' "!")").value == Value::string("its!"));
  CHECK(literal(R"('\101\u00e9\%\q\Z\t\377')").value == Value::string("Aé\\%q\x1A\t377"));
  CHECK(literal(R"('\uD83D\uDE00')").value == Value::string("😀"));
  CHECK(parsed("`a``b`").as<ast::ColumnName>()->parts.front().text == "a`b");
}

TEST_CASE("words that are not reserved are names") {
  CHECK_FALSE(failure_of("select date, value, count, year, timestamp limit, t.order from user t limit 1"));
}

TEST_CASE("parentheses around a query are told from those around an expression or join") {
  for (const char* sql :
       {"select ((select 1) + 2)", "select ((select 1) union (select 2))", "select (((select 1)))",
        "select 1 from ((select 1) a join b)", "select 1 from ((select 1) union all select 2) a",
        "select a in ((select 1), 2)", "insert into t (select 1)", "insert into t (a) select 1"}) {
    INFO(sql);
    CHECK_FALSE(failure_of(sql));
  }
}

TEST_CASE("long lists stay flat") {
  CHECK(parsed("a" + repeated(" or a = 1", 20'000)).height == 3);
  CHECK(parsed("a in (0" + repeated(", 1", 100'000) + ")").height == 2);
  const ast::QueryPointer unions = parse_query("select 1" + repeated(" union all select 1", 5'000));
  CHECK(std::get<ast::SetOperations>(unions->body).steps.size() == 5'000);
}

TEST_CASE("depth past the limits is refused in every form") {
  constexpr std::size_t kDeep = 20'000;
  const std::string tall = repeated(" + 1", kExpressionHeightLimit.maximum - 10);
  for (const std::string& sql :
       {"select " + repeated("(", kDeep),
        "select " + repeated("f(", kDeep),
        "select " + repeated("not ", kDeep),
        "select " + repeated("- ", kDeep),
        "select " + repeated("case when ", kDeep),
        "select " + repeated("a[", kDeep),
        "select " + repeated("interval (", kDeep),
        "select 1" + repeated(" + 1", kDeep),
        "select a" + repeated(".b", kDeep),
        "select a" + repeated("[0]", kDeep),
        "select a" + repeated(" is null", kDeep),
        "select a" + repeated(" between 1 and 2", 100),
        "select cast(a as " + repeated("array<", kDeep),
        repeated("(", kDeep),
        repeated("select * from (", kDeep),
        "select * from " + repeated("(", kDeep),
        repeated("with a as (", kDeep),
        repeated("from (", kDeep),
        repeated("select 1 > all (", kDeep),
        "select 1 from t group by " + repeated("grouping sets (", kDeep),
        "select 1 from " + repeated("t lateral view explode((select 1 from ", kDeep),
        "select 1 from " + repeated("table(values ((select 1 from ", kDeep),
        "select " + repeated("count(*) filter (where ", kDeep),
        "select a" + repeated(" like any ('a', 'b')", 100),
        "select a" + repeated(" in (1, 'b')", 100),
        "select " + repeated("(", 100) + "a" + repeated(", b) in ((1, 2), (3, 4))", 100),
        repeated("explain ", kDeep),
        "select 1 from a" + repeated(", a", kDeep),
        "select (select 1" + tall + ")" + tall}) {
    INFO(sql.substr(0, 40));
    CHECK(failure_of(sql).value().code() == ErrorCode::kLimit);
  }
  CHECK_FALSE(failure_of("select " + repeated("f(", 200) + "1" + tall.substr(0, 2000) + repeated(")", 200)));
}

TEST_CASE("mangled statements parse or fail with a place inside them") {
  const std::string statement =
      "with w (a) as (values (1.5e3, 'x')) insert overwrite table d.t partition (p = 1, q) select distinct "
      "t.*, "
      "case a when 1 then cast(b as map<int, decimal(3, 1)>) end c, interval '1' day from t left join "
      "(select 1) u "
      "using (a) where a not between -1 and x[0].y and exists (select 1) group by a order by 1 desc limit 1, "
      "2";
  REQUIRE_FALSE(failure_of(statement));
  const std::vector<Token> tokens = tokenize(statement);
  testing::Random random(7);
  for (int round = 0; round < 3000; ++round) {
    const Span cut = tokens[random() % tokens.size()].span;
    const Span pasted = tokens[random() % tokens.size()].span;
    const std::string sql = statement.substr(0, cut.begin) + " " +
                            statement.substr(pasted.begin, random() % 12) +
                            (round % 4 == 0 ? "" : statement.substr(cut.end));
    if (const std::optional<Error> error = failure_of(sql)) {
      INFO(sql);
      CHECK(error->span().value().end <= sql.size());
    }
  }
}

}  // namespace
}  // namespace jaldi
