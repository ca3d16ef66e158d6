#pragma once

#include <condition_variable>
#include <thread>

#include "tools/server/client_session.h"
#include "tools/server/result_spool.h"

namespace jaldi {

/// A client's statement, which runs on a thread of its own, or a metadata call; and then its result.
/// Thread-safe. Its session outlives it.
class Operation final : private StatementListener {
 public:
  enum class State { kPending, kRunning, kFinished, kCancelled, kTimedOut, kFailed };
  /// Called now and then during a wait. It may throw.
  using Check = std::function<void()>;

  struct Request {
    /// Of several statements, the last gives the result.
    std::string text;
    /// For this one alone.
    std::map<std::string, std::string> settings;
    /// 0 for none.
    std::chrono::seconds timeout{};
  };

  struct Status {
    /// Finished also while a large result is still growing, so that the client starts to fetch.
    State state = State::kPending;
    /// Empty for a statement that has no result.
    Schema schema;
    std::optional<Error> error;
    std::optional<std::uint64_t> written_rows;
    std::vector<VertexProgress> vertices;
    std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
    std::optional<std::chrono::system_clock::time_point> end;
  };

  struct Page {
    std::uint64_t offset = 0;
    std::vector<Batch> batches;
    bool has_more = false;
  };

  /// It does nothing until start().
  Operation(ClientSession& client, Request request);
  /// One that has finished with these rows.
  Operation(ClientSession& client, Schema schema, const Batch& rows);
  /// Cancels it, and waits.
  ~Operation() override;

  void start();
  void cancel();
  [[nodiscard]] bool has_ended();
  /// As the status page numbers it; 0 for a metadata call.
  [[nodiscard]] std::uint64_t number() const { return number_; }

  /// Waits until it is known whether there is a result.
  Status once_planned(const Check& check);
  Status once_finished(const Check& check);
  /// Waits only briefly.
  Status poll();

  /// Waits for a row, or the end. Throws the statement's error.
  Page fetch(std::size_t most_rows, bool from_start, const Check& check);
  /// Those that have not been fetched.
  std::vector<std::string> fetch_log(std::size_t most_lines, bool from_start);

 private:
  void run() noexcept;
  void run_in_turn();
  void finish(std::optional<Error> error);
  /// Throws kCancelled if it is to stop.
  void check_wanted();
  /// These expect the lock.
  void stop(State state, std::string reason);
  void stop_if_overdue();
  void log(const std::string& level, const std::string& text);
  void record(const std::function<void(QueryRecord&)>& change = {});
  [[nodiscard]] bool seems_finished() const;
  [[nodiscard]] Status status() const;
  void wait(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_over, const Check& check);

  void on_start() override;
  void on_statement(std::string_view text, bool is_command) override;
  void on_column_tables(std::span<const std::string> tables) override;
  void on_schema(const Schema& schema) override;
  void on_rows(const Batch& rows) override;
  [[nodiscard]] std::optional<std::chrono::milliseconds> progress_interval() const override;
  void on_dag_start(const proto::Dag& dag) override;
  void on_progress(std::span<const VertexProgress> vertices, std::chrono::nanoseconds elapsed) override;
  void on_dag_end(const proto::Dag& dag, const RunReport& report) override;
  void on_warning(const std::string& text) override;

  ClientSession& client_;
  const Request request_;
  std::uint64_t number_ = 0;
  /// Only its own thread uses these two.
  std::optional<Admission::Ticket> ticket_;
  std::vector<std::string> column_tables_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Status status_;
  std::size_t statements_left_ = 0;
  bool is_planned_ = false;
  bool has_turn_ = false;
  /// What it is to end as, and why.
  std::optional<std::pair<State, std::string>> stop_;
  std::chrono::steady_clock::time_point last_attended_ = std::chrono::steady_clock::now();
  std::optional<ResultSpool> result_;
  std::vector<std::string> log_;
  std::size_t fetched_lines_ = 0;
  std::jthread thread_;
};

}  // namespace jaldi
