#pragma once

#include "jaldi/batch.h"

namespace jaldi::api {

/// A vertex at one moment of a run. A retry sets its status, finished tasks and rows back.
struct VertexProgress {
  enum class Status { kWaiting, kRunning, kDone };

  std::string name;
  Status status = Status::kWaiting;
  /// 0 until the count is chosen.
  std::size_t tasks = 0;
  std::size_t running_tasks = 0;
  std::size_t finished_tasks = 0;
  std::size_t failed_attempts = 0;
  std::uint64_t rows_in = 0;
  std::uint64_t rows_out = 0;
};

/// A vertex after a run. Discarded attempts count only towards the times and `attempts`.
struct VertexFigures {
  std::string name;
  std::size_t tasks = 0;
  std::size_t attempts = 0;
  std::uint64_t rows_in = 0;
  std::uint64_t rows_out = 0;
  /// Summed over the threads.
  std::chrono::nanoseconds busy_time{};
  std::chrono::nanoseconds wall_time{};
  std::map<std::string, std::uint64_t> counters;
};

struct EdgeFigures {
  std::string from;
  std::string to;
  /// A broadcast row counts once.
  std::uint64_t rows = 0;
  /// The size of the values, and of the pages as they travelled, which may have been compressed.
  std::uint64_t bytes = 0;
  std::uint64_t physical_bytes = 0;
  std::uint64_t spilled_bytes = 0;
  bool is_persisted = false;
};

struct RunFigures {
  std::vector<VertexFigures> vertices;
  std::vector<EdgeFigures> edges;
  std::chrono::nanoseconds wall_time{};
  /// TOTAL_LAUNCHED_TASKS, NUM_SUCCEEDED_TASKS, NUM_FAILED_TASKS and NUM_KILLED_TASKS.
  std::map<std::string, std::uint64_t> counters;
};

/// What a finished DAG or script gave, in memory.
class JALDI_API Result {
 public:
  struct Data;
  explicit Result(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  /// Empty if it yields no rows, as an INSERT does.
  [[nodiscard]] std::vector<Column> columns() const;
  [[nodiscard]] const std::vector<Batch>& batches() const;

  /// All rows, as Batch::rows gives them. They outlive the Result, so T cannot hold a std::string_view.
  template <typename T>
  [[nodiscard]] std::vector<T> rows() const {
    check_owning(detail::shape_of<T>());
    std::vector<T> all;
    for (const Batch& batch : batches()) {
      for (auto&& row : batch.rows<T>()) all.push_back(std::move(row));
    }
    return all;
  }
  /// As the jaldi command prints them.
  [[nodiscard]] std::string text() const;
  /// The caller releases the stream. Its times are nanoseconds, or microseconds if one lies outside the years
  /// 1677 to 2262.
  void to_arrow(ArrowArrayStream* stream) const;

  [[nodiscard]] const std::vector<std::string>& warnings() const;
  /// These two are about the last DAG that ran, and are empty if none did.
  [[nodiscard]] RunFigures figures() const;
  /// The DAG with its figures, in Graphviz's language.
  [[nodiscard]] std::string dot() const;

 private:
  void check_owning(const detail::Shape& row) const;

  std::shared_ptr<const Data> data_;
};

/// A DAG or a script that is running. It pauses when a few batches wait to be taken. Copies refer to the same
/// run, and any thread may use one; when the last is destroyed, the run is cancelled and waited for.
class JALDI_API [[nodiscard]] Run {
 public:
  class State;
  explicit Run(std::shared_ptr<State> state) : state_(std::move(state)) {}

  // These three block, and throw the run's Error if it has failed or was cancelled.

  [[nodiscard]] std::vector<Column> columns() const;
  /// Nothing once the run has succeeded and all rows are taken.
  std::optional<Batch> next() const;  // NOLINT(modernize-use-nodiscard)
  /// Lets the run finish. The result has the rows that next() has not taken.
  Result wait() const;  // NOLINT(modernize-use-nodiscard)

  /// Whether the run ends within that time. Rows that come meanwhile are kept in memory, however many.
  [[nodiscard]] bool wait_for(std::chrono::milliseconds time) const;
  /// Whether, within that time, next() has become able to return at once.
  [[nodiscard]] bool wait_for_rows(std::chrono::milliseconds time) const;
  /// The rows as a stream of struct arrays. Releasing it before its end cancels the run.
  void to_arrow(ArrowArrayStream* stream) const;

  /// The vertices of the DAG that is running, or that ran last.
  [[nodiscard]] std::vector<VertexProgress> progress() const;
  /// Returns at once. Nothing is committed, unless that has already begun.
  void cancel() const;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace jaldi::api
