#include <deque>
#include <future>

#include "engine/dot.h"
#include "runtime/thread_pool.h"
#include "tools/api/errors.h"
#include "tools/api/exchange.h"
#include "tools/api/rows/arrow.h"
#include "tools/api/rows/cells.h"

namespace jaldi::api {
namespace {

constexpr std::size_t kArraysAheadForEachThread = 16;

/// A large result is converted on several threads, a little ahead of its reader.
class ResultStream final : public BatchStream {
 public:
  explicit ResultStream(std::shared_ptr<const Result::Data> result) : result_(std::move(result)) {
    const auto fits = [](const Batch& batch) {
      return std::ranges::all_of(batch.data().rows.columns, fits_arrow_nanos);
    };
    if (!std::ranges::all_of(result_->batches, fits)) unit_ = ArrowTimeUnit::kMicros;
    if (result_->threads > 1 && result_->batches.size() > most_ahead()) pool_.emplace(result_->threads);
  }

  [[nodiscard]] ArrowTimeUnit time_unit() const override { return unit_; }
  Schema schema() override { return *result_->schema; }
  std::optional<Batch> next() override {
    if (next_ == result_->batches.size()) return std::nullopt;
    return result_->batches[next_++];
  }

  ArrowHandle<ArrowArray> next_array() override {
    if (!pool_) return BatchStream::next_array();
    // In bursts, so that the threads are seldom woken.
    if (ahead_.size() <= most_ahead() / 2) convert_more();
    if (ahead_.empty()) return {};
    std::future<ArrowHandle<ArrowArray>> array = std::move(ahead_.front());
    ahead_.pop_front();
    return array.get();
  }

 private:
  [[nodiscard]] std::size_t most_ahead() const { return result_->threads * kArraysAheadForEachThread; }

  void convert_more() {
    for (std::optional<Batch> batch; ahead_.size() < most_ahead() && (batch = next());) {
      const auto task = std::make_shared<std::packaged_task<ArrowHandle<ArrowArray>()>>(
          [rows = *batch, unit = unit_] { return export_batch(rows.data().rows, unit); });
      ahead_.push_back(task->get_future());
      pool_->post([task] { (*task)(); });
    }
  }

  std::shared_ptr<const Result::Data> result_;
  ArrowTimeUnit unit_ = ArrowTimeUnit::kNanos;
  std::size_t next_ = 0;
  std::deque<std::future<ArrowHandle<ArrowArray>>> ahead_;
  /// Not the session's, since the reader may be a task that runs there.
  std::optional<ThreadPool> pool_;
};

class RunStream final : public BatchStream {
 public:
  explicit RunStream(std::shared_ptr<Run::State> run) : run_(std::move(run)) {}
  ~RunStream() override { run_->exchange->cancel(); }

  Schema schema() override { return run_->exchange->schema(); }
  std::optional<Batch> next() override { return run_->exchange->next(); }

 private:
  std::shared_ptr<Run::State> run_;
};

}  // namespace

std::vector<Column> Result::columns() const { return public_columns(*data_->schema); }

const std::vector<Batch>& Result::batches() const { return data_->batches; }

void Result::check_owning(const detail::Shape& row) const {
  if (borrows(row))
    throw Error(ErrorCode::kType, "these rows outlive the result, so use std::string in them");
  publicly([&] { check_shape(row, *data_->schema); });
}

std::string Result::text() const {
  std::string text;
  for (const Batch& batch : data_->batches) text += batch.text();
  return text;
}

void Result::to_arrow(ArrowArrayStream* stream) const {
  export_stream(std::make_unique<ResultStream>(data_), stream);
}

const std::vector<std::string>& Result::warnings() const { return data_->warnings; }

RunFigures Result::figures() const {
  const RunReport& run = data_->report;
  RunFigures figures{.wall_time = run.wall_time, .counters = {run.counters.begin(), run.counters.end()}};
  for (const proto::Vertex& vertex : data_->dag.vertices()) {
    const VertexReport& report = run.vertices[figures.vertices.size()];
    figures.vertices.push_back({.name = vertex.name(),
                                .tasks = report.tasks,
                                .attempts = report.attempts.size(),
                                .rows_in = report.rows_in,
                                .rows_out = report.rows_out,
                                .busy_time = report.busy_time,
                                .wall_time = report.wall_time,
                                .counters = {report.counters.begin(), report.counters.end()}});
  }
  for (const proto::Edge& edge : data_->dag.edges()) {
    const EdgeReport& report = run.edges[figures.edges.size()];
    figures.edges.push_back({edge.from(), edge.to(), report.rows, report.bytes, report.physical_bytes,
                             report.spilled_bytes, report.is_persisted});
  }
  return figures;
}

std::string Result::dot() const {
  if (data_->dag.vertices().empty()) return {};
  return publicly([&] { return to_dot(data_->dag, &data_->report); });
}

std::vector<Column> Run::columns() const { return public_columns(state_->exchange->schema()); }

std::optional<Batch> Run::next() const { return state_->exchange->next(); }

Result Run::wait() const { return state_->exchange->wait(); }

bool Run::wait_for(std::chrono::milliseconds time) const { return state_->exchange->wait_for(time); }

bool Run::wait_for_rows(std::chrono::milliseconds time) const {
  return state_->exchange->wait_for_rows(time);
}

void Run::to_arrow(ArrowArrayStream* stream) const {
  export_stream(std::make_unique<RunStream>(state_), stream);
}

std::vector<VertexProgress> Run::progress() const {
  std::vector<VertexProgress> vertices;
  for (const jaldi::VertexProgress& vertex : state_->exchange->progress()) {
    vertices.push_back({vertex.name, static_cast<VertexProgress::Status>(vertex.status), vertex.tasks,
                        vertex.running_tasks, vertex.finished_tasks, vertex.failed_attempts, vertex.rows_in,
                        vertex.rows_out});
  }
  return vertices;
}

void Run::cancel() const { state_->exchange->cancel(); }

}  // namespace jaldi::api
