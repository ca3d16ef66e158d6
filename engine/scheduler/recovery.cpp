#include "engine/scheduler/recovery.h"

#include <algorithm>
#include <unordered_set>

#include "engine/scheduler/task_run.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

bool is_retryable(const Error& error) {
  return error.code() == ErrorCode::kIo || error.code() == ErrorCode::kTransient;
}

}  // namespace

Recovery::Recovery(RunContext& run, Retention& retention)
    : run_(run), retention_(retention), max_attempts_(run.resources.settings.get(settings::kMaxAttempts)) {}

void Recovery::recover(std::span<const JobQueue::Failure> failures) {
  const std::vector<Fault> faults = find_faults(failures);
  for (const Fault& fault : faults) charge(fault);
  std::vector<VertexRun*> culprits;
  for (const Fault& fault : faults) {
    if (!fault.attempt || !fault.vertex->retry(*fault.attempt)) culprits.push_back(fault.vertex);
  }
  run_.pages.abandon_file();
  rerun(culprits);
}

Recovery::Fault Recovery::diagnose(const JobQueue::Failure& failure) {
  const auto [vertex, attempt] = failure.owner;
  if (!vertex) std::rethrow_exception(failure.error);
  try {
    std::rethrow_exception(failure.error);
  } catch (const LostPage& error) {
    return {&vertex->producer(attempt->input_in_hand()), nullptr, true, error};
  } catch (const Error& error) {
    return {vertex, attempt, false, error};
  }
}

std::vector<Recovery::Fault> Recovery::find_faults(std::span<const JobQueue::Failure> failures) const {
  std::vector<Fault> faults;
  for (const JobQueue::Failure& failure : failures) {
    Fault fault = diagnose(failure);
    // What a driver trips over after its neighbour's failure proves nothing. If it is real, it will recur.
    const bool is_aftermath = std::ranges::count(faults, fault.vertex, &Fault::vertex) > 0;
    if (run_.forbids_retries || !(is_retryable(fault.error) || is_aftermath))
      std::rethrow_exception(failure.error);
    const auto is_same = [&](const Fault& other) {
      return other.vertex == fault.vertex && other.attempt == fault.attempt;
    };
    if (std::ranges::none_of(faults, is_same)) faults.push_back(std::move(fault));
  }
  return faults;
}

void Recovery::charge(const Fault& fault) const {
  const TaskId task = fault.attempt ? fault.attempt->id() : std::nullopt;
  const std::size_t failures = fault.vertex->ledger().count_failure(task);
  if (failures < max_attempts_) return;
  std::string culprit = fault.vertex->title();
  if (task) culprit = "task " + std::to_string(*task) + " of " + culprit;
  if (fault.is_lost_page) culprit = "the output of " + culprit;
  const std::string times = failures == 1 ? "once" : std::to_string(failures) + " times";
  const Error& cause = fault.error;
  throw Error(
      cause.code(),
      cause.what() + (" (" + culprit) + (fault.is_lost_page ? " was lost " : " failed ") + times + ")",
      cause.span(), cause.hint());
}

void Recovery::rerun(std::span<VertexRun* const> culprits) {
  std::vector<VertexRun*> vertices;
  std::unordered_set<const VertexRun*> is_rerun;
  const auto add = [&](VertexRun* vertex) {
    if (is_rerun.insert(vertex).second) vertices.push_back(vertex);
  };
  std::ranges::for_each(culprits, add);
  for (std::size_t next = 0; next < vertices.size(); ++next)
    std::ranges::for_each(vertices[next]->dependents(), add);

  run_.jobs.drop_if([&](const JobQueue::Job& job) { return is_rerun.contains(job.owner.vertex); });
  for (const VertexRun* vertex : vertices) {
    if (vertex->is_done()) retention_.on_vertex_undone(vertex->ledger().vertex());
  }
  std::ranges::for_each(vertices, &VertexRun::drop_tasks);
  std::ranges::for_each(vertices, &VertexRun::abort);
  std::ranges::for_each(vertices, &VertexRun::reset);
  std::ranges::for_each(vertices, &VertexRun::reconnect);
  std::ranges::for_each(vertices, &VertexRun::resume);
}

}  // namespace jaldi
