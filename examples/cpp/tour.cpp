// One function for each part of the API. None needs a file.

#include <jaldi/jaldi.h>

#include <iostream>

namespace {

using namespace std::chrono_literals;

struct Sale {
  std::string region;
  std::int32_t year;
  std::int64_t amount;
};

const std::vector<Sale> kSales{{"east", 2024, 10}, {"west", 2024, 5},  {"east", 2025, 30},
                               {"east", 2024, 20}, {"west", 2024, -1}, {"north", 2025, 7}};

void join_with_built_in_steps(jaldi::Session& session) {
  const std::vector<std::pair<std::string, std::string>> managers{{"east", "Ada"}, {"west", "Alan"}};

  jaldi::Dag dag("revenue");
  const auto areas = dag.vertex("areas", jaldi::values(managers, {"area", "manager"}));
  const auto sales = dag.vertex("sales", jaldi::values(kSales)
                                             .filter("amount > 0")
                                             .hash_join(areas, {"region = area"})
                                             .partial_group_by({"manager"}, {"sum(amount) AS revenue"}));
  const auto totals = dag.vertex("totals", jaldi::read(sales).final_group_by().sort({"manager"}).result(), 1);
  dag.connect(areas, sales, jaldi::Broadcast{});
  dag.connect(sales, totals, jaldi::ScatterGather{.keys = {"manager"}});

  for (const auto& [manager, revenue] : session.run(dag).rows<std::pair<std::string, std::int64_t>>()) {
    std::cout << manager << " sold " << revenue << "\n";
  }
}

struct Period {
  std::string region;
  std::int32_t year;
};

void combine_partition_and_reduce(jaldi::Session& session) {
  const auto add = [](std::int64_t left, std::int64_t right) { return left + right; };
  const auto by_year = [](const Period& key, std::size_t tasks) { return key.year % tasks; };
  const auto total = [](const Period& key, jaldi::Values<std::int64_t> amounts, jaldi::Output<Sale>& out) {
    std::int64_t sum = 0;
    for (const std::int64_t amount : amounts) sum += amount;
    out.emit({key.region, key.year, sum});
  };
  const jaldi::Names keys{"region", "year"};

  jaldi::Dag dag("periods");
  const auto mapper = dag.vertex("mapper", jaldi::values(kSales).combine(keys, add));
  const auto reducer = dag.vertex("reducer", jaldi::read(mapper).reduce(keys, total), 2);
  const auto report = dag.vertex("report", jaldi::read(reducer).result(), 1);
  dag.connect(mapper, reducer, jaldi::ScatterGather{.keys = keys, .sort = keys, .partitioner = by_year});
  dag.connect(reducer, report, jaldi::ScatterGather{.sort = keys});

  std::cout << session.run(dag).text();
}

/// Reads limits and then sales, and sends each sale one way or the other.
class Auditor final : public jaldi::Processor<Sale> {
 public:
  void process(std::size_t input, const jaldi::Batch& rows, jaldi::Output<Sale>& out) override {
    if (input == 0) {
      for (const std::int64_t limit : rows.column<std::int64_t>("limit")) limit_ = std::max(limit_, limit);
    } else {
      for (const Sale& sale : rows.rows<Sale>()) out.to(sale.amount > limit_ ? "large" : "small").emit(sale);
    }
  }

 private:
  std::int64_t limit_ = 0;
};

class Ledger final : public jaldi::Sink<Sale> {
 public:
  explicit Ledger(std::int64_t& booked) : booked_(booked) {}
  void write(const Sale& sale) override { pending_ += sale.amount; }
  void commit() override { booked_ += pending_; }

 private:
  std::int64_t& booked_;
  std::int64_t pending_ = 0;
};

void process_and_commit(jaldi::Session& session) {
  std::int64_t booked = 0;
  const auto make_auditor = [](const jaldi::Task&) { return std::make_unique<Auditor>(); };
  const auto make_ledger = [&](const jaldi::Task&) { return std::make_unique<Ledger>(booked); };
  const jaldi::Committer committer{.commit = [&] { std::cout << "booked " << booked << "\n"; }};

  jaldi::Dag dag("audit");
  const auto limits = dag.vertex("limits", jaldi::values(std::vector{15}, {"limit"}));
  const auto sales = dag.vertex("sales", jaldi::values(kSales));
  const auto auditor = dag.vertex("auditor", jaldi::process({limits, sales}, make_auditor));
  const auto small = dag.vertex("small", jaldi::read(auditor).sink(make_ledger, committer));
  const auto large = dag.vertex("large", jaldi::read(auditor).group_by({}, {"count(*)"}).result());
  dag.connect(limits, auditor, jaldi::Broadcast{});
  dag.connect(sales, auditor, jaldi::OneToOne{});
  dag.connect(auditor, small, jaldi::OneToOne{});
  dag.connect(auditor, large, jaldi::OneToOne{});

  const jaldi::Result result = session.run(dag);
  std::cout << result.rows<std::int64_t>().at(0) << " sales are over the limit\n";
}

void retry_a_source(jaldi::Session& session) {
  const auto flaky = [next = std::int64_t{1}](jaldi::Output<std::int64_t>& out) mutable {
    if (next == 50 && out.task().attempt == 0) throw jaldi::RetryableError("the connection dropped");
    out.emit(next);
    return ++next <= 100;
  };

  jaldi::Dag dag("retry");
  dag.vertex("numbers", jaldi::source(flaky, {"n"}).group_by({}, {"sum(n)"}).result());
  std::cout << "the sum is " << session.run(dag).text();
}

void watch_and_cancel(jaldi::Session& session) {
  const auto endless = [](jaldi::Output<std::int64_t>& out) {
    out.emit(1);
    return true;
  };
  jaldi::Dag dag("endless");
  const auto ones = dag.vertex("ones", jaldi::source(endless));
  dag.connect(ones, dag.vertex("count", jaldi::read(ones).group_by({}, {"count(*)"}).result()),
              jaldi::OneToOne{});

  const jaldi::Run run = session.start(dag);
  while (!run.wait_for(10ms)) {
    for (const jaldi::VertexProgress& vertex : run.progress()) {
      if (vertex.rows_out > 10'000) run.cancel();
    }
  }
  try {
    run.wait();
  } catch (const jaldi::Error& error) {
    if (error.code() == jaldi::ErrorCode::kCancelled) std::cout << "cancelled\n";
  }
}

void run_a_dag_file(jaldi::Session& session) {
  const auto shout = [](const std::string& word) { return word + "!"; };
  session.register_processor("shout", jaldi::Steps().map(shout, {"shouted"}));

  const jaldi::Dag dag = session.parse(R"(
    vertex {
      name: "greeter"
      step { values { column: "word string" row: "'hello'" } }
      step { custom: "shout" }
      step { result {} }
    })");
  std::cout << session.run(dag).text();
}

void stream_sql_as_arrow(jaldi::Session& session) {
  ArrowArrayStream stream;
  session.start_sql("SELECT 1 AS n UNION ALL SELECT 2").to_arrow(&stream);
  std::int64_t rows = 0;
  for (ArrowArray array; stream.get_next(&stream, &array) == 0 && array.release; array.release(&array)) {
    rows += array.length;
  }
  stream.release(&stream);
  std::cout << rows << " rows as Arrow\n";
}

}  // namespace

int main() {
  jaldi::Session session({{"jaldi.threads", "2"}, {"jaldi.memory.limit", "1G"}});
  join_with_built_in_steps(session);
  combine_partition_and_reduce(session);
  process_and_commit(session);
  retry_a_source(session);
  watch_and_cancel(session);
  run_a_dag_file(session);
  stream_sql_as_arrow(session);
}
