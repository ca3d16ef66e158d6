#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "engine/dag.pb.h"
#include "engine/run_report.h"
#include "jaldi/result.h"
#include "planner/session/session.h"
#include "tools/api/rows/batch_data.h"

namespace jaldi {

struct api::Result::Data {
  SharedSchema schema = std::make_shared<const Schema>();
  std::vector<Batch> batches;
  std::vector<std::string> warnings;
  proto::Dag dag;
  RunReport report;
  /// As many as its run had.
  std::size_t threads = 1;
};

/// Where the thread that runs statements meets the threads that take their rows. Thread-safe.
class Exchange final : public StatementListener {
 public:
  /// Only the last of the `statements` has its rows kept. The session must live until end() has returned.
  Exchange(Session& session, std::size_t statements) : session_(session), statements_left_(statements) {}

  void on_start() override;
  void on_schema(const Schema& schema) override;
  void on_rows(const Batch& rows) override;
  void on_warning(const std::string& text) override;
  void on_dag_end(const proto::Dag& dag, const RunReport& report) override;
  void on_end(std::chrono::duration<double> elapsed) override;
  void end(std::optional<api::Error> failure);

  // As the Run's.
  Schema schema();
  std::optional<api::Batch> next();
  api::Result wait();
  bool wait_for(std::chrono::milliseconds time);
  bool wait_for_rows(std::chrono::milliseconds time);
  std::vector<VertexProgress> progress();
  void cancel();

  /// Returns false if somebody may still want rows. Otherwise waits until the session is free.
  bool let_go();

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Waits, with no limit on the rows that queue up meanwhile.
  bool await_end(Lock& lock, std::optional<std::chrono::milliseconds> time);
  [[nodiscard]] bool has_next() const { return has_ended_ || (!queue_.empty() && !is_cancelled_); }
  void throw_if_cancelled() const;
  /// Throws the failure, if there was one.
  void note_end_seen();

  Session& session_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t statements_left_;
  std::size_t waiting_for_end_ = 0;
  bool has_started_ = false;
  bool has_ended_ = false;
  bool is_end_seen_ = false;
  bool is_cancelled_ = false;
  std::optional<api::Error> failure_;
  std::deque<api::Batch> queue_;
  /// Its batches stay empty.
  api::Result::Data result_;
  std::vector<VertexProgress> last_progress_;
};

/// What the copies of a Run share.
class api::Run::State {
 public:
  State(std::shared_ptr<Exchange> shared, std::function<void()> work)
      : exchange(std::move(shared)), thread_(std::move(work)) {}
  ~State() { exchange->cancel(); }

  const std::shared_ptr<Exchange> exchange;

 private:
  std::jthread thread_;
};

}  // namespace jaldi
