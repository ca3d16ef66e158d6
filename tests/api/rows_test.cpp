#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include "tests/api/api_test.h"

namespace jaldi::testing {
namespace {

using doctest::Contains;

struct Point {
  std::int32_t x;
  std::optional<std::string> label;
  bool operator==(const Point&) const = default;
};

struct Everything {
  bool flag;
  std::int8_t tiny;
  std::int16_t small;
  float single;
  std::optional<double> real;
  Decimal<5, 2> price;
  Decimal<30, 1> wide;
  std::chrono::sys_days day;
  std::chrono::sys_time<std::chrono::milliseconds> moment;
  Binary blob;
  std::vector<std::optional<Point>> points;
  std::map<std::string, Int> tally;
  bool operator==(const Everything&) const = default;
};

const std::string kEverythingSql = R"(
  SELECT true AS flag, 1Y AS tiny, 2S AS small, CAST(0.5 AS FLOAT) AS single, CAST(NULL AS DOUBLE) AS `real`,
         CAST(-1.25 AS DECIMAL(5,2)) AS price, CAST(7 AS DECIMAL(30,1)) AS wide, DATE '1970-01-11' AS `day`,
         TIMESTAMP '1969-12-31 23:59:59.5' AS moment, CAST('ab' AS BINARY) AS blob,
         array(named_struct('x', 3, 'label', 'longer than twelve bytes'), NULL) AS points, map('k', 4L) AS tally)";

const Everything kEverything{
    true,
    1,
    2,
    0.5,
    {},
    {-125},
    {70},
    std::chrono::sys_days(std::chrono::days(10)),
    std::chrono::sys_time<std::chrono::milliseconds>(std::chrono::milliseconds(-500)),
    {"ab"},
    {Point{3, "longer than twelve bytes"}, {}},
    {{"k", 4}}};

TEST_CASE("every C++ type reads and writes the value that SQL spells") {
  Session session = small_session();
  const Result spelled = session.sql(kEverythingSql);
  CHECK(spelled.rows<Everything>() == std::vector{kEverything});

  const Batch written = Batch::of(std::vector(100, kEverything));
  CHECK(written.columns() == spelled.columns());
  CHECK(written.take(std::vector{99U}).text() == spelled.text());
  CHECK(session.run(one_vertex(values(written).limit(1).result())).text() == spelled.text());
}

TEST_CASE("strings of every length equal those that the engine makes") {
  const std::string alphabet = "abcdefgh\xC3\xA9jklmnopqrstuvwxyz";
  std::vector<std::pair<std::string, std::string>> pairs;
  for (std::size_t size = 0; size < 20; ++size) pairs.emplace_back(alphabet.substr(0, size), "");
  for (auto& [text, padded] : pairs) padded = text + std::string(20, ' ');
  const auto emit = [&](Output<std::pair<std::string, std::string>>& out) {
    for (const auto& pair : pairs) out.emit(pair);
  };
  const Steps equal = source(emit, {"text", "padded"}).filter("text = rtrim(padded)").result();
  CHECK(small_session().run(one_vertex(equal)).rows<std::pair<std::string, std::string>>() == pairs);
}

TEST_CASE("a struct picks columns by name, and numbers widen") {
  Session session = small_session();
  const Result result = session.sql("SELECT 'a' AS label, 0 AS unused, 5Y AS X");
  CHECK(result.rows<Point>() == std::vector{Point{5, "a"}});
  CHECK(session.sql("SELECT named_struct('label', 'b', 'x', 6)").rows<Point>() == std::vector{Point{6, "b"}});
  const auto doubles = result.batches().at(0).column<double>("x");
  CHECK(doubles.span()[0] == 5.0);
  CHECK(result.batches()[0].text(0, 0) == "a");
}

TEST_CASE("a type that does not fit is refused with the column") {
  Session session = small_session();
  const auto refusal = [&]<typename T>(const char* sql, const T& /*type*/) {
    return message_of([&] { std::ignore = session.sql(sql).rows<T>(); });
  };
  CHECK(refusal("SELECT 1L AS n", 0) == Contains("'n' is bigint, but its C++ type is int"));
  CHECK(refusal("SELECT CAST(NULL AS INT) AS n", 0) == Contains("'n' holds a NULL"));
  CHECK(refusal("SELECT 1, 2", 0) == Contains("has 1 column"));
  CHECK(refusal("SELECT 1 AS x, 'a' AS lable", Point{}) == Contains("did you mean 'lable'"));
  CHECK(refusal("SELECT 'a'", std::string_view()) == Contains("use std::string"));
  CHECK(refusal("SELECT TIMESTAMP '9999-01-01 00:00:00'",
                std::chrono::sys_time<std::chrono::nanoseconds>()) == Contains("too large"));
  CHECK(message_of([] { Batch::of(std::vector{Decimal<2, 0>{100}}); }) == Contains("too many digits"));
}

TEST_CASE("Arrow's own library reads a stream of every type") {
  Session session = small_session();
  ArrowArrayStream stream;
  session
      .start_sql(kEverythingSql +
                 ", NULL AS nothing, INTERVAL '1-2' YEAR TO MONTH AS months, INTERVAL '3' SECOND AS pause")
      .to_arrow(&stream);
  const auto batches = arrow::ImportRecordBatchReader(&stream).ValueOrDie()->ToRecordBatches().ValueOrDie();
  REQUIRE(batches.size() == 1);
  CHECK(batches[0]->ValidateFull().ok());
  const auto described = [&](const char* name) {
    const auto column = batches[0]->GetColumnByName(name);
    std::string text = column->type()->ToString() + column->ToString();
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
    return text;
  };
  CHECK(described("price") == "decimal128(5,2)[-1.25]");
  CHECK(described("moment") == "timestamp[ns][1969-12-3123:59:59.500000000]");
  CHECK(described("real") == "double[null]");
  CHECK(described("months") == "month_interval[14M]");
  CHECK(described("pause") == "duration[ns][3000000000]");
}

TEST_CASE("Arrow data comes in as a batch or as a source") {
  Session session = small_session();
  const Result result = session.sql(kEverythingSql);
  ArrowArray array;
  ArrowSchema schema;
  result.batches().at(0).to_arrow(&array, &schema);
  CHECK(Batch::from_arrow(&array, &schema).rows<Everything>()[0] == kEverything);

  ArrowArrayStream stream;
  result.to_arrow(&stream);
  const Dag dag = one_vertex(from_arrow(&stream).result(), 2);
  CHECK(session.run(dag).rows<Everything>() == std::vector{kEverything});
  CHECK(message_of([&] { session.run(dag); }) == Contains("has been read before"));
}

}  // namespace
}  // namespace jaldi::testing
