#include "tools/server/operation.h"

#include <absl/cleanup/cleanup.h>

#include <format>

#include "engine/dot.h"
#include "planner/sql/script.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

using State = Operation::State;

constexpr std::chrono::milliseconds kLookInterval{200};
constexpr std::chrono::milliseconds kTurnCheckInterval{20};
constexpr std::size_t kMostLogLines = 1000;
constexpr std::size_t kMostLogLineCharacters = 2000;
/// Graphviz would take too long over a larger one.
constexpr std::size_t kMostDrawingBytes = 256 << 10;
constexpr std::size_t kMostPageRows = 100'000;
constexpr std::size_t kMostPageBytes = 16 << 20;
constexpr std::array kStateNames{"waiting", "running", "finished", "cancelled", "timed out", "failed"};

std::string drawing_of(const proto::Dag& dag, const RunReport* report) {
  std::string drawing = to_dot(dag, report);
  return drawing.size() <= kMostDrawingBytes ? drawing : "";
}

}  // namespace

Operation::Operation(ClientSession& client, Request request)
    : client_(client),
      request_(std::move(request)),
      statements_left_(split_statements(request_.text).size()) {}

Operation::Operation(ClientSession& client, Schema schema, const Batch& rows) : client_(client) {
  status_ = {.state = State::kFinished, .schema = std::move(schema), .end = std::chrono::system_clock::now()};
  result_.emplace(client.server.host.resources).add(rows);
}

Operation::~Operation() { cancel(); }

void Operation::start() {
  const std::scoped_lock lock(mutex_);
  thread_ = std::jthread([this] { run(); });
  number_ = client_.server.history.add(client_.user, request_.text);
  record();
}

void Operation::run() noexcept {
  try {
    run_in_turn();
    finish(std::nullopt);
  } catch (const Error& error) {
    finish(error);
  } catch (const std::exception& error) {
    finish(Error(ErrorCode::kInternal, error.what()));
  }
}

void Operation::run_in_turn() {
  std::unique_lock turn(client_.turn, std::defer_lock);
  do check_wanted();
  while (!turn.try_lock_for(kTurnCheckInterval));
  Session& session = client_.session;
  const Settings before = session.settings();
  const absl::Cleanup leave = [&] {
    ticket_.reset();
    for (const auto& [name, value] : request_.settings) {
      session.unset(name);
      if (before.is_set(name) && !session.settings().is_set(name)) session.set(name, *before.text(name));
    }
    const std::scoped_lock lock(mutex_);
    if (std::exchange(has_turn_, false)) status_.vertices = session.progress();
  };
  for (const auto& [name, value] : request_.settings) session.set(name, value);
  session.run_script({"", request_.text}, *this);
}

void Operation::finish(std::optional<Error> error) {
  const std::scoped_lock lock(mutex_);
  status_.state = error ? State::kFailed : State::kFinished;
  if (error && error->code() == ErrorCode::kCancelled && stop_) {
    status_.state = stop_->first;
    error = Error(ErrorCode::kCancelled, stop_->second);
  }
  status_.error = std::move(error);
  status_.end = std::chrono::system_clock::now();
  const std::chrono::duration<double> taken = *status_.end - status_.start;
  status_.error ? log("ERROR", status_.error->what())
                : log("INFO", std::format("Time taken: {:.3f} seconds", taken.count()));
  record();
  if (status_.error) result_.reset();
  changed_.notify_all();
}

void Operation::cancel() {
  const std::scoped_lock lock(mutex_);
  stop(State::kCancelled, "the statement was cancelled");
}

void Operation::stop(State state, std::string reason) {
  if (!stop_) stop_.emplace(state, std::move(reason));
  if (has_turn_) client_.session.cancel();
}

void Operation::stop_if_overdue() {
  if (request_.timeout.count() > 0 && std::chrono::system_clock::now() - status_.start > request_.timeout)
    stop(State::kTimedOut, "the statement timed out after " + count_of(request_.timeout.count(), "second"));
  // A write is of use even if nobody hears of its end.
  const std::chrono::seconds patience = client_.server.seconds(settings::kServerStallTimeout);
  if (result_ && std::chrono::steady_clock::now() - last_attended_ > patience)
    stop(State::kCancelled, "the query was cancelled, since its client asked nothing for " +
                                count_of(patience.count(), "second"));
}

void Operation::check_wanted() {
  const std::scoped_lock lock(mutex_);
  stop_if_overdue();
  if (stop_) throw Error(ErrorCode::kCancelled, stop_->second);
}

void Operation::log(const std::string& level, const std::string& text) {
  if (log_.size() < kMostLogLines)
    log_.push_back(std::format("{:5} : {}", level, first_characters(text, kMostLogLineCharacters)));
}

void Operation::record(const std::function<void(QueryRecord&)>& change) {
  client_.server.history.change(number_, [&](QueryRecord& shown) {
    shown.state = kStateNames[static_cast<std::size_t>(status_.state)];
    shown.error = status_.error ? first_characters(status_.error->what(), kMostLogLineCharacters) : "";
    shown.end = status_.end;
    shown.rows = status_.written_rows.value_or(result_ ? result_->rows() : 0);
    shown.vertices = status_.vertices;
    if (change) change(shown);
  });
}

bool Operation::has_ended() {
  const std::scoped_lock lock(mutex_);
  return status_.end.has_value();
}

bool Operation::seems_finished() const {
  return status_.end || (!stop_ && statements_left_ == 0 && result_ && result_->has_overflowed());
}

Operation::Status Operation::status() const {
  Status seen = status_;
  if (!seen.end && seems_finished()) seen.state = State::kFinished;
  return seen;
}

void Operation::wait(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_over,
                     const Check& check) {
  do {
    check();
    last_attended_ = std::chrono::steady_clock::now();
    stop_if_overdue();
  } while (!changed_.wait_for(lock, kLookInterval, is_over));
}

Operation::Status Operation::once_planned(const Check& check) {
  std::unique_lock lock(mutex_);
  wait(lock, [this] { return is_planned_ || status_.end; }, check);
  return status();
}

Operation::Status Operation::once_finished(const Check& check) {
  std::unique_lock lock(mutex_);
  wait(lock, [this] { return seems_finished(); }, check);
  return status();
}

Operation::Status Operation::poll() {
  const auto deadline = std::chrono::steady_clock::now() + kLookInterval;
  std::unique_lock lock(mutex_);
  wait(lock, [&] { return seems_finished() || std::chrono::steady_clock::now() >= deadline; }, [] {});
  return status();
}

Operation::Page Operation::fetch(std::size_t most_rows, bool from_start, const Check& check) {
  std::unique_lock lock(mutex_);
  if (from_start && result_) result_->rewind();
  wait(
      lock, [this] { return status_.end || (seems_finished() && result_->position() < result_->rows()); },
      check);
  if (status_.error) throw Error(*status_.error);
  if (!result_) return {};
  Page page{result_->position()};
  const std::uint64_t end = std::min(result_->rows(), page.offset + std::min(most_rows, kMostPageRows));
  for (std::size_t bytes = 0; result_->position() < end && bytes < kMostPageBytes;)
    bytes += retained_bytes(page.batches.emplace_back(result_->read(end - result_->position())));
  page.has_more = !status_.end || result_->position() < result_->rows();
  return page;
}

std::vector<std::string> Operation::fetch_log(std::size_t most_lines, bool from_start) {
  const std::scoped_lock lock(mutex_);
  const std::span lines = std::span(log_).subspan(from_start ? 0 : fetched_lines_);
  const std::span some = lines.first(std::min(most_lines, lines.size()));
  fetched_lines_ = log_.size() - lines.size() + some.size();
  return {some.begin(), some.end()};
}

void Operation::on_start() {
  const std::scoped_lock lock(mutex_);
  has_turn_ = true;
  if (stop_) client_.session.cancel();
}

void Operation::on_statement(std::string_view text, bool is_command) {
  // Before any lock, or those who wait for it would fill the places.
  if (!is_command && !ticket_) ticket_.emplace(client_.server.admission, [this] { check_wanted(); });
  column_tables_.clear();
  const std::scoped_lock lock(mutex_);
  --statements_left_;
  status_.state = State::kRunning;
  status_.schema.clear();
  result_.reset();
  log("INFO", std::format("Executing command(queryId={}): {}", number_,
                          first_characters(text, kMostLogLineCharacters)));
  record();
}

void Operation::on_column_tables(std::span<const std::string> tables) {
  column_tables_.assign(tables.begin(), tables.end());
}

void Operation::on_schema(const Schema& schema) {
  const std::scoped_lock lock(mutex_);
  status_.schema = schema;
  if (client_.session.settings().get(settings::kUniqueColumnNames)) {
    for (std::size_t i = 0; i < std::min(column_tables_.size(), schema.size()); ++i) {
      if (!column_tables_[i].empty()) status_.schema[i].name.insert(0, column_tables_[i] + ".");
    }
  }
  result_.emplace(client_.server.host.resources);
  last_attended_ = std::chrono::steady_clock::now();
}

void Operation::on_rows(const Batch& rows) {
  const std::scoped_lock lock(mutex_);
  result_.value().add(rows);
  if (seems_finished()) changed_.notify_all();
}

std::optional<std::chrono::milliseconds> Operation::progress_interval() const { return kLookInterval; }

void Operation::on_dag_start(const proto::Dag& dag) {
  std::string drawing = drawing_of(dag, nullptr);
  const std::scoped_lock lock(mutex_);
  record([&](QueryRecord& shown) { shown.drawing = std::move(drawing); });
  is_planned_ = statements_left_ == 0;
  changed_.notify_all();
}

void Operation::on_progress(std::span<const VertexProgress> vertices, std::chrono::nanoseconds /*elapsed*/) {
  const std::scoped_lock lock(mutex_);
  status_.vertices.assign(vertices.begin(), vertices.end());
  record();
  stop_if_overdue();
}

void Operation::on_dag_end(const proto::Dag& dag, const RunReport& report) {
  std::string drawing = drawing_of(dag, &report);
  const std::scoped_lock lock(mutex_);
  for (const VertexReport& vertex : report.vertices) {
    if (const auto written = vertex.counters.find(kWrittenRows); written != vertex.counters.end())
      status_.written_rows = status_.written_rows.value_or(0) + written->second;
  }
  record([&](QueryRecord& shown) { shown.drawing = std::move(drawing); });
}

void Operation::on_warning(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  log("WARN", text);
}

}  // namespace jaldi
