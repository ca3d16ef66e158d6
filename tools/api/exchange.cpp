#include "tools/api/exchange.h"

namespace jaldi {
namespace {

constexpr std::size_t kQueuedBatches = 8;

}  // namespace

void Exchange::throw_if_cancelled() const {
  if (is_cancelled_) throw Error(ErrorCode::kCancelled, "cancelled");
}

void Exchange::on_start() {
  const Lock lock(mutex_);
  throw_if_cancelled();
  has_started_ = true;
}

void Exchange::on_schema(const Schema& schema) {
  const Lock lock(mutex_);
  if (statements_left_ > 1) return;
  result_.schema = std::make_shared<const Schema>(schema);
  changed_.notify_all();
}

// Holding a pool thread up is what slows the DAG down to its reader. The pool has no other run to serve.
void Exchange::on_rows(const Batch& rows) {
  Batch kept = compact(rows);
  Lock lock(mutex_);
  if (statements_left_ > 1 || rows.rows == 0) return;
  changed_.wait(lock,
                [&] { return queue_.size() < kQueuedBatches || waiting_for_end_ > 0 || is_cancelled_; });
  throw_if_cancelled();
  queue_.push_back(public_batch(result_.schema, std::move(kept)));
  if (queue_.size() == 1) changed_.notify_all();
}

void Exchange::on_warning(const std::string& text) {
  const Lock lock(mutex_);
  result_.warnings.push_back(text);
}

void Exchange::on_dag_end(const proto::Dag& dag, const RunReport& report) {
  const Lock lock(mutex_);
  result_.dag = dag;
  result_.report = report;
  result_.threads = thread_count(session_.settings());
}

void Exchange::on_end(std::chrono::duration<double> /*elapsed*/) {
  const Lock lock(mutex_);
  --statements_left_;
}

void Exchange::end(std::optional<api::Error> failure) {
  const Lock lock(mutex_);
  if (has_started_) last_progress_ = session_.progress();
  failure_ = std::move(failure);
  if (failure_) queue_.clear();
  has_ended_ = true;
  changed_.notify_all();
}

void Exchange::note_end_seen() {
  is_end_seen_ = true;
  if (failure_) throw *failure_;
}

Schema Exchange::schema() {
  Lock lock(mutex_);
  changed_.wait(lock, [&] { return has_ended_ || !result_.schema->empty(); });
  if (result_.schema->empty()) note_end_seen();
  return *result_.schema;
}

std::optional<api::Batch> Exchange::next() {
  Lock lock(mutex_);
  changed_.wait(lock, [&] { return has_next(); });
  if (queue_.empty()) {
    note_end_seen();
    return std::nullopt;
  }
  api::Batch batch = std::move(queue_.front());
  queue_.pop_front();
  changed_.notify_all();
  return batch;
}

bool Exchange::await_end(Lock& lock, std::optional<std::chrono::milliseconds> time) {
  ++waiting_for_end_;
  changed_.notify_all();
  const auto has_ended = [&] { return has_ended_; };
  time ? void(changed_.wait_for(lock, *time, has_ended)) : changed_.wait(lock, has_ended);
  --waiting_for_end_;
  return has_ended_;
}

api::Result Exchange::wait() {
  Lock lock(mutex_);
  await_end(lock, {});
  note_end_seen();
  const auto result = std::make_shared<api::Result::Data>(result_);
  std::ranges::move(std::exchange(queue_, {}), std::back_inserter(result->batches));
  return api::Result(result);
}

bool Exchange::wait_for(std::chrono::milliseconds time) {
  Lock lock(mutex_);
  is_end_seen_ |= await_end(lock, time);
  return has_ended_;
}

bool Exchange::wait_for_rows(std::chrono::milliseconds time) {
  Lock lock(mutex_);
  return changed_.wait_for(lock, time, [&] { return has_next(); });
}

std::vector<VertexProgress> Exchange::progress() {
  const Lock lock(mutex_);
  return has_started_ && !has_ended_ ? session_.progress() : last_progress_;
}

void Exchange::cancel() {
  const Lock lock(mutex_);
  is_cancelled_ = true;
  if (!has_ended_) session_.cancel();
  changed_.notify_all();
}

bool Exchange::let_go() {
  Lock lock(mutex_);
  return (is_end_seen_ || is_cancelled_) && await_end(lock, {});
}

}  // namespace jaldi
