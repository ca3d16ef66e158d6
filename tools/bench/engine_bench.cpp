// Prints what the engine itself costs: tasks, vertices, shuffles and back-pressure, with processors that do
// next to nothing. Fails if a run loses or invents a row.

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <format>
#include <fstream>
#include <iostream>
#include <numeric>
#include <thread>

#include "engine/dag.pb.h"
#include "engine/dag_run.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kThreads = 2;
constexpr std::size_t kRuns = 3;
constexpr std::size_t kBatchRows = 4096;
constexpr std::size_t kRowBytes = 16;

/// Two BIGINT columns.
Batch numbered_rows(std::int64_t first, std::size_t rows) {
  Batch batch{.rows = rows};
  for (int column = 0; column < 2; ++column) {
    const Buffer values = Buffer::of<std::int64_t>(rows);
    std::iota(values.data<std::int64_t>(), values.data<std::int64_t>() + rows, first);
    batch.columns.push_back(Column::flat(TypeKind::kBigInt, rows, {.values = values}));
  }
  return batch;
}

/// What each task of a vertex does, with one driver. With neither part, it does nothing.
struct Work {
  /// It emits that many new rows.
  std::size_t rows = 0;
  /// It gives this the batches of its input.
  std::function<void(const Batch&, Outputs&)> take;
};

class WorkDriver final : public Driver {
 public:
  WorkDriver(const Work& work, std::size_t task) : work_(work), first_(task * work.rows) {}

  Demand push(const Batch& input, Outputs& out) override {
    work_.take(input, out);
    return Demand::kMore;
  }
  Demand finish(Outputs& out) override {
    const std::size_t rows = std::min(kBatchRows, work_.rows - done_);
    if (rows > 0) out.emit(numbered_rows(static_cast<std::int64_t>(first_ + done_), rows));
    done_ += rows;
    return done_ < work_.rows ? Demand::kAgain : Demand::kEnough;
  }

 private:
  const Work& work_;
  std::size_t first_;
  std::size_t done_ = 0;
};

class WorkTask final : public Task {
 public:
  WorkTask(const Work& work, std::size_t index) : work_(work), index_(index) {}

  std::optional<Phase> next_phase() override {
    if (std::exchange(has_run_, true)) return std::nullopt;
    Phase phase{.max_drivers = 1,
                .make_driver = [this] { return std::make_unique<WorkDriver>(work_, index_); }};
    if (work_.take) phase.input = 0;
    return phase;
  }

 private:
  const Work& work_;
  std::size_t index_;
  bool has_run_ = false;
};

class WorkProcessor final : public Processor {
 public:
  explicit WorkProcessor(Work work) : work_(std::move(work)) {}
  std::unique_ptr<Task> make_task(const TaskInfo& task) override {
    return std::make_unique<WorkTask>(work_, task.index);
  }

 private:
  const Work work_;
};

/// A line of vertices, each of which reads the one before.
class Chain {
 public:
  void add(std::size_t tasks, Work work, proto::EdgeKind kind = proto::SCATTER_GATHER) {
    const std::string name = "v" + std::to_string(dag_.vertices_size());
    if (!dag_.vertices().empty()) {
      proto::Edge& edge = *dag_.add_edges();
      edge.set_from(dag_.vertices().rbegin()->name());
      edge.set_to(name);
      edge.set_kind(kind);
      if (kind == proto::SCATTER_GATHER) edge.add_keys(0);
    }
    proto::Vertex& vertex = *dag_.add_vertices();
    vertex.set_name(name);
    vertex.set_tasks(tasks);
    vertex.mutable_processor()->set_name(name);
    registry_.processors[name] = [work](const std::string& /*payload*/, const VertexContext& /*vertex*/) {
      return std::make_unique<WorkProcessor>(work);
    };
  }

  /// Counts the rows that it takes.
  Work counter(std::function<void()> after_batch = [] {}) {
    return {.take = [this, after_batch](const Batch& batch, Outputs& /*out*/) {
      counted_ += batch.rows;
      after_batch();
    }};
  }

  /// The median time to check the DAG, run it and tear it down.
  double seconds(std::size_t expected_rows, std::size_t threads = kThreads, std::size_t runs = kRuns) {
    Settings settings;
    settings.set(settings::kThreads.name, std::to_string(threads));
    const Resources resources = Resources::from(settings);
    std::vector<double> times;
    while (times.size() < runs) {
      const auto start = Clock::now();
      DagRun(dag_, registry_, resources).run();
      times.push_back(std::chrono::duration<double>(Clock::now() - start).count());
      if (counted_.exchange(0) != expected_rows) internal_error("the wrong number of rows arrived");
    }
    std::ranges::sort(times);
    return times[runs / 2];
  }

 private:
  proto::Dag dag_;
  Registry registry_;
  std::atomic<std::size_t> counted_ = 0;
};

void print_row(std::string_view name, std::string_view seconds, std::string_view figure) {
  std::cout << std::format("| {:<44} | {:>8} | {:>30} |", name, seconds, figure) << std::endl;
}

void print_row(std::string_view name, double seconds, double figure, std::string_view unit) {
  print_row(name, std::format("{:.3f}", seconds), std::format("{:.2f} {}", figure, unit));
}

double resident_mebibytes() {
  std::size_t size = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return static_cast<double>(resident * getpagesize()) / (1 << 20);
}

void slow_consumer(std::size_t mebibytes) {
  const std::size_t rows = (mebibytes << 20) / kRowBytes;
  double peak = 0;
  Chain chain;
  chain.add(1, {.rows = rows});
  chain.add(1, chain.counter([&] {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    peak = std::max(peak, resident_mebibytes());
  }),
            proto::ONE_TO_ONE);
  const double seconds = chain.seconds(rows, kThreads, 1);
  print_row(std::format("slow consumer of {} MiB", mebibytes), seconds, peak, "MiB resident at most");
}

void empty_tasks(std::size_t tasks) {
  Chain chain;
  chain.add(tasks, {});
  const double seconds = chain.seconds(0);
  print_row(std::format("{} empty tasks", tasks), seconds, seconds * 1e6 / tasks, "us a task");
}

void vertex_chain(std::size_t vertices) {
  const Work forward{.take = [](const Batch& batch, Outputs& out) { out.emit(batch); }};
  Chain chain;
  chain.add(1, {.rows = kBatchRows});
  for (std::size_t added = 2; added < vertices; ++added) chain.add(1, forward, proto::ONE_TO_ONE);
  chain.add(1, chain.counter(), proto::ONE_TO_ONE);
  const double seconds = chain.seconds(kBatchRows);
  print_row(std::format("chain of {} vertices", vertices), seconds, seconds * 1e6 / vertices, "us a vertex");
}

void shuffle(std::size_t tasks) {
  constexpr std::size_t kRowsForEachPair = 10;
  Chain chain;
  chain.add(tasks, {.rows = kRowsForEachPair * tasks});
  chain.add(tasks, chain.counter());
  const double seconds = chain.seconds(kRowsForEachPair * tasks * tasks);
  print_row(std::format("shuffle {0} x {0}, {1} rows a pair", tasks, kRowsForEachPair), seconds,
            seconds * 1e9 / (tasks * tasks), "ns a pair");
}

void hash_partitioning() {
  constexpr std::size_t kRows = 1 << 25;
  Chain chain;
  chain.add(1, {.rows = kRows});
  chain.add(64, chain.counter());
  const double seconds = chain.seconds(kRows, 1);
  print_row("16-byte rows into 64 partitions, one thread", seconds, kRows * kRowBytes / seconds / 1e9,
            "GB/s");
}

}  // namespace
}  // namespace jaldi

int main() try {
  jaldi::print_row("the engine on two threads", "seconds", "");
  jaldi::print_row("---", "---:", "---:");
  // First, while the process is still small.
  for (const std::size_t mebibytes : {64, 256, 1024}) jaldi::slow_consumer(mebibytes);
  for (const std::size_t tasks : {10'000, 100'000}) jaldi::empty_tasks(tasks);
  for (const std::size_t vertices : {1'250, 2'500, 5'000, 10'000}) jaldi::vertex_chain(vertices);
  for (const std::size_t tasks : {125, 250, 500, 1'000}) jaldi::shuffle(tasks);
  jaldi::hash_partitioning();
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
