#include <cerrno>
#include <filesystem>
#include <thread>

#include "tests/api/api_test.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

using doctest::Contains;
using namespace std::chrono_literals;

constexpr Int kEndless = INT64_MAX;

TEST_CASE("a script gives the rows of its last statement") {
  const TemporaryFolder folder;
  Session session = small_session(2, {{"hive.metastore.warehouse.dir", folder.path()}});
  session.set_variable("least", "2");
  CHECK(session.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2), (3)").columns().empty());
  const Result result =
      session.sql("SELECT 'no'; SET hive.no.such=1; SELECT sum(n) AS s FROM t WHERE n >= ${least};");
  CHECK(result.columns() == std::vector<Column>{{"s", "bigint"}});
  CHECK(result.text() == "5\n");
  CHECK(result.warnings().size() == 1);
  CHECK(result.dot().starts_with("digraph"));

  const Error error = error_of([&] { session.sql("SELECT 1;\nSELECT m FROM t"); });
  CHECK(error.code() == ErrorCode::kUnknownName);
  CHECK(error.what() == Contains("2:8: unknown column 'm'"));
  CHECK(error_of([&] { session.set("jaldi.threads", "many"); }).code() == ErrorCode::kInvalid);
}

TEST_CASE("a run goes no faster than its reader, and releasing its stream cancels it") {
  for (const int threads : {1, 3}) {
    Session session = small_session(threads);
    std::atomic<Int> made = 0;
    const Run run = session.start(two_vertices(numbers(kEndless, &made), OneToOne{}, Steps().result()));
    ArrowArrayStream stream;
    run.to_arrow(&stream);
    Int taken = 0;
    for (ArrowArray array; taken < 1000; array.release(&array)) {
      REQUIRE(stream.get_next(&stream, &array) == 0);
      taken += array.length;
    }
    std::this_thread::sleep_for(100ms);
    CHECK(made - taken < 5000);
    CHECK(message_of([&] { session.sql("SELECT 1"); }) == Contains("neither read to its end nor cancelled"));

    stream.release(&stream);
    CHECK(stream.release == nullptr);
    CHECK(error_of([&] { run.wait(); }).code() == ErrorCode::kCancelled);
    CHECK(session.sql("SELECT 1").text() == "1\n");
  }
}

TEST_CASE("a stream reports its run's failure") {
  ArrowArrayStream stream;
  small_session().start_sql("SELECT nothing").to_arrow(&stream);
  ArrowSchema schema;
  CHECK(stream.get_schema(&stream, &schema) == EINVAL);
  CHECK(stream.get_last_error(&stream) == Contains("unknown column 'nothing'"));
  stream.release(&stream);
}

TEST_CASE("another thread watches a run and cancels it, leaving no file") {
  const TemporaryFolder folder;
  Session session = small_session();
  const Dag dag =
      two_vertices(numbers(kEndless), OneToOne{}, Steps().write(folder.path() + "/out", {"text"}));
  const Run run = session.start(dag);
  const std::jthread watcher([&] {
    while (run.progress().empty() || run.progress()[1].rows_in < 100) std::this_thread::yield();
    session.cancel();
  });
  CHECK(error_of([&] { run.wait(); }).code() == ErrorCode::kCancelled);
  CHECK(run.progress().at(0).name == "first");
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("a cancellation is never lost, and never reaches the next run") {
  Session session = small_session();
  const Dag endless = one_vertex(numbers(kEndless).group_by({}, {"count(*)"}).result());
  for (int round = 0; round < 100; ++round) {
    const Run run = session.start(endless);
    run.cancel();
    const Run next = session.start_sql("SELECT 1");
    run.cancel();
    CHECK(next.wait().text() == "1\n");
    CHECK(error_of([&] { run.next(); }).code() == ErrorCode::kCancelled);
  }
  std::ignore = session.start(endless);
  CHECK(session.sql("SELECT 2").text() == "2\n");
}

TEST_CASE("built-in steps print as a DAG file that gives the same rows") {
  const TemporaryFolder folder;
  const std::string text = folder.write("words.txt", "a b\n\\N a\n");
  const Dag dag = two_vertices(
      lines(text).explode("split(line, ' ') AS word").partial_group_by({"word"}, {"count(*) AS n"}),
      ScatterGather{.keys = {"word"}},
      Steps().final_group_by().sort({"n DESC", "word"}).step("limit { rows: 2 }").result(), 0, 1);
  Session session = small_session();
  CHECK(session.check(dag) == std::vector<Column>{{"word", "string"}, {"n", "bigint"}});
  CHECK(session.run(dag).text() == "a\t2\n\\N\t1\n");
  CHECK(session.run(session.load(folder.write("a.dag", session.dag_file(dag)))).text() == "a\t2\n\\N\t1\n");
  CHECK(session.dot(dag).c_str() == Contains("SCATTER_GATHER"));

  const Dag with_code = one_vertex(numbers(1).result());
  CHECK(session.dot(with_code).c_str() == Contains("source"));
  CHECK(error_of([&] { std::ignore = session.dag_file(with_code); }).code() == ErrorCode::kUnsupported);
}

TEST_CASE("groups, ranges and persisted edges carry all rows") {
  Dag dag;
  const Producer both = dag.group("both", {dag.vertex("a", numbers(100), 2), dag.vertex("b", numbers(50))});
  const Vertex ranged = dag.vertex("ranged", read(both), 3);
  const Vertex last = dag.vertex("last", read(ranged).result(), 1);
  dag.connect(both, ranged, ScatterGather{.sort = {"n"}, .by_range = true});
  dag.connect(ranged, last, Broadcast{.sort = {"n DESC"}, .persisted = true});
  std::vector<Int> expected;
  for (Int n = 99; n >= 0; --n) expected.insert(expected.end(), n < 50 ? 2 : 1, n);
  CHECK(small_session().run(dag).rows<Int>() == expected);
}

TEST_CASE("files that one DAG writes, another scans and joins in each way") {
  const TemporaryFolder folder;
  Session session = small_session();
  session.run(one_vertex(numbers(100)
                             .project({"n AS m", "n % 2 AS odd"})
                             .write(folder.path(), {.format = "orc", .partition_columns = 1})));
  const Steps evens = scan(folder.path(), {.filter = "odd = 0", .select = {"m"}});
  std::vector<Int> odds;
  for (Int n = 1; n < 100; n += 2) odds.push_back(n);

  const auto unmatched = [&](auto join, const auto& left_edge, const auto& right_edge) {
    Dag dag;
    const Vertex left = dag.vertex("left", numbers(100));
    const Vertex right = dag.vertex("right", evens);
    const Steps joined = (read(left).*join)(right, {"n = m"}, {.type = JoinType::kLeftAnti});
    const Vertex both = dag.vertex("both", joined.result(), 4);
    dag.connect(left, both, left_edge);
    dag.connect(right, both, right_edge);
    return sorted_rows<Int>(session.run(dag));
  };
  CHECK(unmatched(&Steps::hash_join, ScatterGather{.partition_by = "n"}, Broadcast{}) == odds);
  CHECK(unmatched(&Steps::hash_join, ScatterGather{.keys = {"n"}, .hive_buckets = 8},
                  ScatterGather{.keys = {"m"}, .hive_buckets = 8}) == odds);
  CHECK(unmatched(&Steps::merge_join, ScatterGather{{"n"}, {"n"}}, ScatterGather{{"m"}, {"m"}}) == odds);
}

TEST_CASE("a bad DAG is refused before anything runs, naming the place") {
  std::atomic<Int> made = 0;
  const Steps rows = numbers(9, &made);
  const auto refusal = [](const Dag& dag) {
    return message_of([&] { std::ignore = small_session().start(dag); });
  };
  CHECK(refusal(one_vertex(rows.filter("m > 1").result())) ==
        Contains("vertex 'only', step 2 (filter): unknown column 'm'"));
  CHECK(refusal(one_vertex(rows)) == Contains("'only' go nowhere"));
  CHECK(refusal(one_vertex(rows.map([](std::string text) { return text; }).result())) ==
        Contains("vertex 'only', step 2 (<map>): the column 'n' is bigint"));
  CHECK(refusal(two_vertices(rows, ScatterGather{.keys = {"m"}}, Steps().result())) ==
        Contains("the edge from 'first' to 'second': 'first' yields no column 'm'"));
  CHECK(refusal(two_vertices(rows, OneToOne{}, Steps().result(), 2, 3)) == Contains("'second'"));

  Dag join;
  const Vertex small = join.vertex("small", rows.project({"n AS m"}));
  const Steps outer = rows.hash_join(small, {"n = m"}, {.type = JoinType::kRightOuter});
  join.connect(small, join.vertex("big", outer.result(), 2), Broadcast{});
  CHECK(refusal(join) == Contains("broadcast to several tasks"));
  CHECK(made == 0);
}

TEST_CASE("a DAG file uses registered processors and partitioners") {
  Session session = small_session();
  session.register_processor_factory("count_to",
                                     [](const std::string& end) { return numbers(std::stoi(end)); });
  session.register_processor("tag", Steps().flat_map([](Int n, Output<std::pair<Int, Int>>& out) {
    out.emit({n, static_cast<Int>(out.task().index)});
  }));
  session.register_partitioner("halves", [](Int n, std::size_t /*tasks*/) { return n / 2; });
  const auto file = [](const std::string& end, const std::string& partitioner) {
    return "vertex { name: 'a' step { custom { name: 'count_to' payload: '" + end + "' } } }\n" +
           "vertex { name: 'b' tasks: 2 step { read: 'a' } step { custom: 'tag' } step { result {} } }\n" +
           "edge { from: 'a' to: 'b' kind: SCATTER_GATHER key: 'n' partitioner: '" + partitioner + "' }";
  };
  const Dag printed = session.parse(session.dag_file(session.parse(file("4", "halves"))));
  CHECK(sorted_rows<std::pair<Int, Int>>(session.run(printed)) ==
        std::vector<std::pair<Int, Int>>{{0, 0}, {1, 0}, {2, 1}, {3, 1}});

  CHECK(message_of([&] { session.run(session.parse(file("5", "halves"))); }) ==
        Contains("the partitioner from 'a' to 'b' chose task 2"));
  const auto misspelled = message_of([&] { std::ignore = session.parse(file("4", "halfs")); });
  CHECK(misspelled == Contains("3:"));
  CHECK(misspelled == Contains("did you mean 'halves'"));
  CHECK(error_of([&] { std::ignore = session.parse(file("x", "halves")); }).cause() != nullptr);
  CHECK(message_of([&] { session.register_processor("tag", Steps()); }) == Contains("already registered"));
}

}  // namespace
}  // namespace jaldi::testing
