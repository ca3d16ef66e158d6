// The part of VertexRun that undoes its work after a failure.

#include "engine/scheduler/task_run.h"
#include "engine/scheduler/vertex_run.h"

namespace jaldi {

std::vector<VertexRun*> VertexRun::dependents() const {
  // Its next run may choose another task count.
  std::vector<VertexRun*> dependents = followers_;
  for (const Input& input : inputs_) {
    if (input.edge->needs_producer()) dependents.push_back(input.producer);
  }
  for (std::size_t output = 0; output < outputs_.size(); ++output) {
    if (outputs_[output]->binds_consumer()) dependents.push_back(consumers_[output]);
  }
  return dependents;
}

bool VertexRun::retry(TaskRun& failed) {
  const bool is_isolated = failed.is_isolated();
  const TaskInfo attempt{failed.record().task, task_count(), failed.record().attempt};
  run_.jobs.drop_if([&](const JobQueue::Job& job) { return job.owner.task == &failed; });
  destroy_attempt(failed, AttemptOutcome::kFailed);
  bool is_undone = false;
  if (is_isolated) blame([&] { is_undone = processor_->discard(attempt); });
  if (!is_undone) return false;
  for (const Input& input : inputs_) {
    if (input.edge->is_persisted()) input.edge->rewind(attempt.index);
  }
  tasks_[attempt.index] = TaskState::kWanted;
  wanted_.push_front(attempt.index);
  admit_tasks();
  return true;
}

void VertexRun::drop_tasks() {
  if (shared_phases_) destroy_attempt(*shared_phases_, AttemptOutcome::kKilled);
  while (!active_.empty()) destroy_attempt(*active_.begin()->second, AttemptOutcome::kKilled);
  for (const Input& input : inputs_) input.edge->reset_consumer();
  for (EdgeRun* edge : outputs_) edge->reset_producer();
}

void VertexRun::abort() noexcept {
  if (!processor_) return;
  try {
    if (!is_released_) processor_->release();
  } catch (...) {  // The failure that led here is the one to report.
  }
  if (!is_committed_) processor_->abort();
  processor_.reset();
}

void VertexRun::reset() {
  counters_.clear();
  ledger_.note_restart();
  context_.attempt = ledger_.restarts();
  state_ = State::kIdle;
  is_released_ = wants_all_ = false;
  open_outputs_ = open_wide_outputs_ = unended_shuffles_ = unended_persisted_inputs_ = 0;
  unfinished_tasks_ = next_task_ = 0;
  tasks_.clear();
  wanted_.clear();
  if (chooser_) layout_.reset();
  make_processor();
}

void VertexRun::reconnect() {
  if (const auto& layout = chooser_ ? chooser_->layout_ : layout_) set_layout(*layout);
  for (const Input& input : inputs_) {
    input.edge->publish();
    count_input(*input.edge);
  }
  for (const EdgeRun* edge : outputs_) count_output(*edge);
}

void VertexRun::resume() {
  start_if_sink();
  // Consumers that are not rerun will not say again what they want.
  for (std::size_t output = 0; output < outputs_.size(); ++output) {
    if (outputs_[output]->is_closed()) {
      on_output_closed(*outputs_[output]);
    } else if (outputs_[output]->is_persisted() && consumers_[output]->state_ == State::kAwaiting) {
      want_all_tasks();
    }
  }
}

}  // namespace jaldi
