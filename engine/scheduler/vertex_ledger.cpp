#include "engine/scheduler/vertex_ledger.h"

#include <algorithm>
#include <utility>

namespace jaldi {

void VertexLedger::note_start() {
  if (!std::exchange(has_started_, true)) report_.start = timeline_.now();
}

void VertexLedger::note_end() {
  if (!has_started_) return;
  report_.end = timeline_.now();
  report_.wall_time = report_.end - report_.start;
}

void VertexLedger::note_restart() {
  for (auto* attempts : {&report_.attempts, &report_.shared_attempts}) {
    for (AttemptReport& attempt : *attempts) {
      if (attempt.outcome == AttemptOutcome::kSucceeded) attempt.outcome = AttemptOutcome::kKilled;
    }
  }
  report_.tasks = report_.rows_in = report_.rows_out = 0;
  ++restarts_;
}

AttemptReport VertexLedger::launch(TaskId task) {
  if (!task) return {.attempt = restarts_, .start = timeline_.now()};
  if (*task >= launches_.size()) launches_.resize(*task + 1);
  return {.task = *task, .attempt = launches_[*task]++, .start = timeline_.now()};
}

void VertexLedger::count_rows(AttemptReport& attempt, std::uint64_t in, std::uint64_t out) {
  attempt.rows_in += in;
  attempt.rows_out += out;
  report_.rows_in += in;
  report_.rows_out += out;
}

std::chrono::nanoseconds VertexLedger::count_work(TaskId task, std::chrono::nanoseconds start) {
  const auto end = timeline_.now();
  timeline_.add_slice(vertex_, task, start, end);
  report_.busy_time += end - start;
  return end - start;
}

void VertexLedger::close(TaskId task, AttemptReport attempt, AttemptOutcome outcome) {
  attempt.end = timeline_.now();
  attempt.outcome = outcome;
  if (outcome != AttemptOutcome::kSucceeded) {
    report_.rows_in -= attempt.rows_in;
    report_.rows_out -= attempt.rows_out;
  } else if (task) {
    ++report_.tasks;
  }
  (task ? report_.attempts : report_.shared_attempts).push_back(attempt);
}

std::size_t VertexLedger::count_failure(TaskId task) {
  ++all_failures_;
  return ++failures_[task];
}

VertexProgress VertexLedger::progress() const {
  return {.failed_attempts = all_failures_,
          .rows_in = report_.rows_in,
          .rows_out = report_.rows_out,
          .busy_time = report_.busy_time};
}

VertexReport VertexLedger::take_report(CounterValues counters, CounterValues& totals) {
  const std::size_t killed =
      std::ranges::count(report_.attempts, AttemptOutcome::kKilled, &AttemptReport::outcome);
  if (all_failures_ > 0) counters.emplace(kFailedTasks, all_failures_);
  if (killed > 0) counters.emplace(kKilledTasks, killed);
  const auto add = [&](std::string_view name, std::size_t count) {
    const auto found = totals.find(name);
    (found != totals.end() ? found : totals.emplace(name, 0).first)->second += count;
  };
  add(kLaunchedTasks, report_.attempts.size());
  add(kSucceededTasks, report_.tasks);
  add(kFailedTasks, all_failures_);
  add(kKilledTasks, killed);
  report_.counters = std::move(counters);
  return std::move(report_);
}

}  // namespace jaldi
