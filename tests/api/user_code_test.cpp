#include <numeric>
#include <random>

#include "tests/api/api_test.h"

namespace jaldi::testing {
namespace {

using doctest::Contains;

TEST_CASE("lambdas by the row and by the batch mix with built-in steps") {
  const Steps steps =
      numbers(300)
          .keep_if([](Int n) { return n % 3 == 0; })
          .map([](Int n) { return std::pair(n, std::to_string(n)); }, {"n", "digits"})
          .filter("digits NOT LIKE '%6%'")
          .flat_map([](Int n, std::string_view digits, Output<Int>& out) {
            for (Int copy = 0; copy < n; ++copy) out.emit(std::ssize(digits));
          })
          .flat_map(
              [](const Batch& batch, Output<Batch>& out) {
                const Rows<Int> sizes = batch.rows<Int>();
                out.emit(Batch::of(std::vector{std::reduce(sizes.span().begin(), sizes.span().end(), 0.0)}));
              },
              {"total double"})
          .group_by({}, {"sum(total)"});
  double expected = 0;
  for (Int n = 0; n < 300; n += 3) {
    if (std::to_string(n).find('6') == std::string::npos) expected += n * std::to_string(n).size();
  }
  for (const int threads : {1, 3}) {
    CHECK(small_session(threads).run(one_vertex(steps.result())).rows<double>() == std::vector{expected});
  }
}

TEST_CASE("a limit stops an endless source") {
  CHECK(small_session().run(one_vertex(numbers(INT64_MAX).limit(3).result())).text() == "0\n1\n2\n");
}

class RowCounter final : public Processor<Int> {
 public:
  void process(std::size_t /*input*/, const Batch& rows, Output<Int>& out) override {
    rows_ += std::ssize(rows);
    out.task().add_to_counter("SEEN", rows.size());
  }
  bool finish(Output<Int>& out) override {
    out.emit(rows_);
    return ++finishes_ < 2;
  }

 private:
  Int rows_ = 0;
  int finishes_ = 0;
};

TEST_CASE("one processor sees all of a task's rows, however many threads bring them") {
  const Steps counting = Steps().process([](const Task&) { return std::make_unique<RowCounter>(); }).result();
  const Result result = small_session().run(two_vertices(numbers(5000), Broadcast{}, counting, 4, 2));
  CHECK(result.rows<Int>() == std::vector<Int>(4, 5000));
  CHECK(result.figures().vertices.at(1).counters.at("SEEN") == 10000);
}

struct Place {
  std::optional<std::string> town;
  std::int32_t zone;
  auto operator<=>(const Place&) const = default;
};

TEST_CASE("a reducer gets each key once, with its values in order, in memory or from disk") {
  using Reading = std::pair<Place, Int>;
  std::mt19937 random(1);
  std::vector<Reading> readings;
  std::map<Place, std::vector<Int>> expected;
  for (Int value = 3000; value > 0; --value) {
    const bool is_hot = random() % 2 == 0;
    const Place place =
        is_hot ? Place{} : Place{"a town with the number " + std::to_string(random() % 300), value % 2 == 0};
    readings.emplace_back(place, value);
    expected[place].insert(expected[place].begin(), value);
  }
  const Steps nested = source(
      [&](Output<Reading>& out) {
        for (const Reading& reading : readings) out.emit(reading);
      },
      {"place", "value"});
  using Listed = std::pair<Place, std::vector<Int>>;
  const auto list = [](const Place& place, Values<Int> values, Output<Listed>& out) {
    Listed listed{place, {}};
    for (const Int value : values) listed.second.push_back(value);
    if (listed.second.size() == values.size()) out.emit(listed);
  };
  const Dag dags[] = {two_vertices(nested, ScatterGather{.keys = {"place"}, .sort = {"place", "value"}},
                                   Steps().reduce({"place"}, list).result()),
                      two_vertices(nested.project({"place.zone AS zone", "place.town AS town", "value"}),
                                   ScatterGather{.keys = {"town"}, .sort = {"town DESC", "zone", "value"}},
                                   Steps().reduce({"zone", "town"}, list).result(), 1, 3)};
  for (const Dag& dag : dags) {
    for (const char* memory : {"1G", "1K"}) {
      const Result result = small_session(3, {{"jaldi.memory.limit", memory}}).run(dag);
      CHECK(sorted_rows<Listed>(result) == std::vector<Listed>(expected.begin(), expected.end()));
    }
  }
}

TEST_CASE("a reducer whose keys would not meet is refused") {
  const Steps rows = numbers(1).project({"n", "n AS m"});
  const Steps reduce = Steps().reduce({"n"}, [](Int, Values<Int>, Output<Int>&) {}).result();
  const auto refusal = [&](const ScatterGather& edge) {
    return message_of([&] { small_session().check(two_vertices(rows, edge, reduce)); });
  };
  CHECK(refusal({.keys = {"n"}}) == Contains("sorted by its keys"));
  CHECK(refusal({.keys = {"n"}, .sort = {"m", "n"}}) == Contains("sorted by its keys"));
  CHECK(refusal({.keys = {"n", "m"}, .sort = {"n"}}) == Contains("partitioned by its keys"));
}

TEST_CASE("a combiner shrinks the shuffle, and loses nothing when memory is short") {
  const Steps combined = numbers(1000).project({"n % 7 AS k", "n"}).combine({"k"}, [](Int left, Int right) {
    return left + right;
  });
  const Dag dag =
      two_vertices(combined, ScatterGather{.keys = {"k"}}, Steps().group_by({"k"}, {"sum(n)"}).result());
  std::vector<std::pair<Int, Int>> expected(7);
  for (Int n = 0; n < 1000; ++n) expected[n % 7] = {n % 7, expected[n % 7].second + n};
  for (const std::string memory : {"1G", "1K"}) {
    const Result result = small_session(3, {{"jaldi.memory.limit", memory}}).run(dag);
    CHECK(sorted_rows<std::pair<Int, Int>>(result) == expected);
    CHECK((result.figures().edges.at(0).rows == 7) == (memory == "1G"));
  }
}

struct Books {
  std::atomic<Int> opened = 0, committed = 0, aborted = 0, total = 0;
  std::string calls;

  Committer committer() {
    return {[this] { calls += "prepare "; }, [this] { calls += "commit "; }, [this] { calls += "abort "; }};
  }
};

class BookKeeper final : public Sink<Int> {
 public:
  BookKeeper(Books& books, bool fails) : books_(books), fails_(fails) { ++books.opened; }
  void write(const Int& n) override { sum_ += n; }
  void close() override {
    if (fails_) throw RetryableError("the disk is busy");
  }
  void commit() override {
    ++books_.committed;
    books_.total += sum_;
  }
  void abort() noexcept override { ++books_.aborted; }

 private:
  Books& books_;
  bool fails_;
  Int sum_ = 0;
};

/// Task 1 of the sink fails that many times.
Dag keeping(Books& books, std::size_t failures, bool persisted, Committer committer) {
  const auto make = [&books, failures,
                     failed = std::make_shared<std::atomic<std::size_t>>()](const Task& task) {
    return std::make_unique<BookKeeper>(books, task.index == 1 && (*failed)++ < failures);
  };
  return two_vertices(numbers(1000), ScatterGather{.keys = {"n"}, .persisted = persisted},
                      Steps().sink(make, std::move(committer)), 2, 3);
}

TEST_CASE("a sink commits once, with one attempt of each task") {
  for (const bool persisted : {false, true}) {
    for (const std::size_t failures : {0, 2}) {
      Books books;
      RunFigures figures =
          small_session().run(keeping(books, failures, persisted, books.committer())).figures();
      CHECK(figures.counters["NUM_FAILED_TASKS"] == failures);
      if (persisted) CHECK(figures.vertices.at(0).attempts == 2);
      CHECK(books.total == 999 * 1000 / 2);
      CHECK(books.committed == 3);
      CHECK(books.aborted == books.opened - 3);
      CHECK(books.calls == "prepare commit ");
    }
  }
}

TEST_CASE("a sink aborts once when its attempts run out, or when it cannot prepare") {
  Books books;
  const Error error = error_of([&] { small_session().run(keeping(books, 4, false, books.committer())); });
  CHECK(error.code() == ErrorCode::kTransient);
  CHECK(error.what() == Contains("vertex 'second' failed: the disk is busy"));
  CHECK(books.calls == "abort ");

  Committer unwilling = books.committer();
  unwilling.prepare = [] { throw std::runtime_error("no lease"); };
  CHECK(message_of([&] { small_session().run(keeping(books, 0, false, unwilling)); }) ==
        Contains("no lease"));
  CHECK(books.calls == "abort abort ");
  CHECK(books.committed == 0);
  CHECK(books.aborted.load() == books.opened);
}

TEST_CASE("for_each sees no row twice, so nothing is retried after it") {
  std::vector<Int> seen;
  const Steps failing = numbers(100).for_each([&](Int n) {
    seen.push_back(n);
    if (n == 2) throw RetryableError("too late");
  });
  CHECK(message_of([&] { small_session().run(one_vertex(failing)); }) == Contains("too late"));
  CHECK(seen == std::vector<Int>{0, 1, 2});
}

TEST_CASE("what the user's code throws reaches the caller, with the vertex") {
  Session session = small_session();
  const auto fail = [](Int n) -> Int { throw std::out_of_range("not " + std::to_string(n)); };
  const Error error = error_of([&] { session.run(one_vertex(numbers(1).map(fail).result())); });
  CHECK(error.code() == ErrorCode::kUserCode);
  CHECK(error.what() == Contains("map in vertex 'only' failed: not 0"));
  CHECK_THROWS_AS(std::rethrow_exception(error.cause()), std::out_of_range);

  const auto failure = [&](const Dag& dag) { return message_of([&] { session.run(dag); }); };
  const ScatterGather edge{.keys = {"n"}, .partitioner = [](Int, std::size_t) -> int { throw 7; }};
  CHECK(failure(two_vertices(numbers(1), edge, Steps().result(), 1, 2)) ==
        Contains("from 'first' to 'second' failed: an unknown exception"));
  CHECK(failure(
            one_vertex(numbers(1).flat_map([](Int n, Output<Int>& out) { out.to("x").emit(n); }).result())) ==
        Contains("no edge leads to 'x'"));
  const auto nobody = [](const Task&) { return std::unique_ptr<RowCounter>(); };
  CHECK(failure(one_vertex(numbers(1).process(nobody).result())) == Contains("null pointer"));
  const auto mistyped = [](Output<Batch>& out) { out.emit(Batch::of(std::vector{1})); };
  CHECK(failure(one_vertex(source(mistyped, {"s string"}).result())) ==
        Contains("its output is struct<s:string>"));
}

}  // namespace
}  // namespace jaldi::testing
