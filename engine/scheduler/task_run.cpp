#include "engine/scheduler/task_run.h"

#include <algorithm>

namespace jaldi {

TaskRun::TaskRun(VertexRun& vertex, TaskId id)
    : vertex_(vertex), id_(id), record_(vertex.ledger().launch(id)) {
  vertex_.run().jobs.add({{&vertex_, this}, [this] { advance(); }});
}

bool TaskRun::is_isolated() const {
  return id_ && !is_stopped() && !has_read_pipeline_ && !output_.has_fed_pipeline;
}

void TaskRun::stop() {
  is_stopped_ = true;
  close_input();
  for (const auto& [input, channel] : side_inputs_) vertex_.close_input(id_, input);
}

void TaskRun::close_input() {
  if (input_) vertex_.close_input(id_, *phase_->input);
}

SideInput* TaskRun::wanted_side_input() const {
  const auto wanted = std::ranges::find_if(phase_->side_inputs, &SideInput::is_wanted);
  return wanted == phase_->side_inputs.end() || is_stopped() ? nullptr : *wanted;
}

Channel& TaskRun::side_input(std::size_t input) {
  if (!side_inputs_.contains(input)) {
    side_inputs_.emplace(input, &vertex_.open_input(id_, input, 1));
    has_read_pipeline_ |= !vertex_.input_edge(input).is_persisted();
  }
  return *side_inputs_[input];
}

void TaskRun::wait_for_page(Channel& channel, JobQueue::Job job) {
  if (input_ && input_ != &channel) input_->pause();
  for (const auto& [input, side] : side_inputs_) {
    if (side != &channel) side->pause();
  }
  channel.wait_for_page(std::move(job));
}

std::size_t TaskRun::input_in_hand() const {
  const SideInput* side = wanted_side_input();
  return side ? side->input : phase_->input.value();
}

void TaskRun::advance() {
  vertex_.work_unlocked(this, [this] {
    phase_.reset();
    if (!is_stopped()) phase_ = next_phase();
    if (!phase_) task_.reset();
  });
  if (!phase_) return vertex_.end_task(id_);
  if (is_stopped()) return advance();
  begin_phase();
}

std::optional<Phase> TaskRun::next_phase() {
  if (!id_) return vertex_.processor().next_shared_phase();
  if (!task_)
    task_ = vertex_.processor().make_task({*id_, vertex_.task_count(), record_.attempt, &counters_});
  return task_->next_phase();
}

void TaskRun::begin_phase() {
  is_winding_down_ = false;
  if (phase_->input) {
    input_ = &vertex_.open_input(id_, *phase_->input, driver_limit());
    has_read_pipeline_ |= !vertex_.input_edge(*phase_->input).is_persisted();
  }
  add_driver();
  if (!input_) recruit();
}

std::size_t TaskRun::driver_limit() const {
  return std::clamp<std::size_t>(phase_->max_drivers, 1, vertex_.threads_per_task());
}

void TaskRun::recruit() {
  if (is_winding_down_ || is_stopped()) return;
  if (!input_) {
    while (drivers_.size() < driver_limit()) add_driver();
  } else if (!input_->is_empty() && !input_->has_idle_reader() && drivers_.size() < driver_limit()) {
    // One at a time: each driver costs its own tables and buffers, which a short input would not repay.
    add_driver();
  }
}

void TaskRun::add_driver() { drivers_.emplace_back(*this); }

void TaskRun::end_driver(const DriverRun& driver) {
  is_winding_down_ = true;
  drivers_.remove_if([&](const DriverRun& other) { return &other == &driver; });
  if (!drivers_.empty()) return;
  close_input();
  input_ = nullptr;
  advance();
}

}  // namespace jaldi
