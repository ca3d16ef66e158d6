#include "engine/scheduler/vertex_run.h"

#include <algorithm>

#include "engine/edges/share_out.h"
#include "engine/scheduler/task_run.h"

namespace jaldi {
namespace {

// The pages that an edge's readers have before them are not reserved, and so are held to a share of memory.
constexpr std::size_t kEdgesPerBudget = 32;

/// Whether task i runs only because, and as long as, task i of the consumer reads.
bool feeds_by_task(const EdgeRun& edge) {
  return edge.movement() == Movement::kOneToOne && !edge.is_persisted();
}
bool is_broadcast(const EdgeRun& edge) { return edge.movement() == Movement::kBroadcast; }
bool is_shuffle(const EdgeRun& edge) { return edge.movement() == Movement::kScatterGather; }

}  // namespace

VertexRun::VertexRun(std::string name, RunContext& run, VertexLedger& ledger)
    : run_(run),
      ledger_(ledger),
      context_{.name = std::move(name),
               .resources = run.resources,
               .counters = counters_,
               .forbid_retries = [&run] { run.forbids_retries = true; }} {}

VertexRun::~VertexRun() = default;

void VertexRun::connect(VertexRun& producer, EdgeRun& edge, VertexRun& consumer) {
  producer.outputs_.push_back(&edge);
  producer.consumers_.push_back(&consumer);
  producer.context_.outputs.push_back(consumer.context_.name);
  producer.count_output(edge);
  consumer.inputs_.push_back({&edge, &producer});
  consumer.context_.inputs.push_back(
      {producer.context_.name, is_broadcast(edge), edge.movement() == Movement::kOneToOne});
  consumer.count_input(edge);
}

void VertexRun::count_input(const EdgeRun& edge) {
  if (edge.has_ended()) return;
  if (is_shuffle(edge)) ++unended_shuffles_;
  if (edge.is_persisted()) ++unended_persisted_inputs_;
}

void VertexRun::count_output(const EdgeRun& edge) {
  ++open_outputs_;
  if (!feeds_by_task(edge)) ++open_wide_outputs_;
}

void VertexRun::follow(VertexRun& chooser) {
  chooser_ = &chooser;
  chooser.followers_.push_back(this);
}

void VertexRun::fix_task_count_but_not_layout(std::size_t tasks) {
  pinned_tasks_ = tasks;
  follow(*this);
}

void VertexRun::set_processor(Registry::ProcessorFactory factory, std::string payload) {
  factory_ = std::move(factory);
  payload_ = std::move(payload);
  make_processor();
}

void VertexRun::make_processor() {
  blame([&] { processor_ = factory_(payload_, context_); });
}

void VertexRun::add_urgent_job(std::function<void()> work) {
  run_.jobs.add_urgent({{this}, std::move(work)});
}

// Starting.

void VertexRun::want_all_tasks() {
  wants_all_ = true;
  start();
  admit_tasks();
}

void VertexRun::start_if_sink() {
  if (outputs_.empty()) want_all_tasks();
}

void VertexRun::want_task(std::size_t task) {
  if (tasks_[task] != TaskState::kIdle) return;
  tasks_[task] = TaskState::kWanted;
  wanted_.push_back(task);
  start();
  admit_tasks();
}

void VertexRun::start() {
  if (state_ != State::kIdle) return;
  state_ = State::kAwaiting;
  if (unended_persisted_inputs_ == 0) return begin_sharing_if_ready();
  add_urgent_job([this] {
    for (const Input& input : inputs_) {
      if (input.edge->is_persisted() && !input.edge->is_closed()) input.producer->want_all_tasks();
    }
  });
}

void VertexRun::begin_sharing_if_ready() {
  if (state_ != State::kAwaiting || unended_persisted_inputs_ > 0) return;
  state_ = State::kSharing;
  ledger_.note_start();
  shared_phases_ = std::make_unique<TaskRun>(*this, std::nullopt);
}

void VertexRun::begin_sizing() {
  state_ = State::kSizing;
  if (!tasks_.empty()) return begin_tasks();
  if (chooser_ != this) return chooser_->start();
  for (const Input& input : inputs_) {
    if (is_shuffle(*input.edge)) input.producer->want_all_tasks();
  }
  choose_layout_if_known();
}

void VertexRun::on_input_ended(const EdgeRun& edge) {
  if (is_shuffle(edge)) --unended_shuffles_;
  if (edge.is_persisted()) --unended_persisted_inputs_;
  begin_sharing_if_ready();
  choose_layout_if_known();
}

void VertexRun::choose_layout_if_known() {
  if (state_ != State::kSizing || chooser_ != this || unended_shuffles_ > 0) return;
  std::vector<EdgeRun*> shuffles;
  for (const Input& input : inputs_) {
    if (is_shuffle(*input.edge)) shuffles.push_back(input.edge);
  }
  layout_ = share_out(shuffles, pinned_tasks_, run_.sizer);
  for (VertexRun* follower : followers_) follower->set_layout(*layout_);
}

void VertexRun::set_layout(const TaskLayout& layout) {
  tasks_.assign(layout.tasks, TaskState::kIdle);
  unfinished_tasks_ = layout.tasks;
  for (const Input& input : inputs_) {
    if (!is_broadcast(*input.edge)) input.edge->lay_out(layout);
  }
  if (state_ == State::kSizing) begin_tasks();
}

void VertexRun::begin_tasks() {
  state_ = State::kRunning;
  // Only now is it known which broadcasts the shared phases left for the tasks.
  for (const Input& input : inputs_) {
    if (is_broadcast(*input.edge) && !input.edge->is_closed()) input.edge->lay_out({.tasks = tasks_.size()});
  }
  add_urgent_job([this] { drop_unread_tasks(); });
  admit_tasks();
}

void VertexRun::admit_tasks() {
  while (state_ == State::kRunning && active_.size() < run_.threads) {
    const auto task = next_wanted_task();
    if (!task) break;
    tasks_[*task] = TaskState::kActive;
    active_.emplace(*task, std::make_unique<TaskRun>(*this, task));
  }
}

std::optional<std::size_t> VertexRun::next_wanted_task() {
  for (; !wanted_.empty(); wanted_.pop_front()) {
    if (tasks_[wanted_.front()] == TaskState::kWanted) return wanted_.front();
  }
  for (; wants_all_ && next_task_ < tasks_.size(); ++next_task_) {
    if (tasks_[next_task_] == TaskState::kIdle) return next_task_;
  }
  return std::nullopt;
}

// Serving its tasks.

std::size_t VertexRun::threads_per_task() const {
  const std::size_t tasks = state_ == State::kRunning ? std::max<std::size_t>(unfinished_tasks_, 1) : 1;
  return (run_.threads + tasks - 1) / tasks;
}

OutputWriter VertexRun::make_writer(TaskId task, AttemptOutput& attempt) const {
  return {std::span(outputs_).first(task ? outputs_.size() : 0), task.value_or(0), attempt, run_.resources,
          run_.page_rows};
}

void VertexRun::deliver(OutputWriter& writer, TaskRun* task) {
  writer.deliver();
  if (writer.has_waiting_pages()) work_unlocked(task, [&] { writer.keep_waiting_pages(run_.pages); });
}

Channel& VertexRun::open_input(TaskId task, std::size_t input, std::size_t drivers) {
  const auto refusal = [&](const std::string& reason) {
    return Error(ErrorCode::kInvalid,
                 title() + " cannot read input " + std::to_string(input) + ": " + reason);
  };
  if (input >= inputs_.size()) throw refusal("there is no such edge");
  const auto [edge, producer] = inputs_[input];
  if (!task && !is_broadcast(*edge)) throw refusal("a shared phase reads only BROADCAST edges");
  if (edge->is_closed()) throw refusal("it has been read before");
  Channel& channel = task ? edge->channel(*task) : edge->shared_channel();
  if (!channel.is_unread()) throw refusal("it has been read before");

  const std::size_t edge_bytes = run_.resources.memory->limit() / kEdgesPerBudget;
  channel.begin_reading({run_.buffer_pages * drivers, edge_bytes / run_.threads * threads_per_task() + 1});
  if (feeds_by_task(*edge)) {
    producer->want_task(*task);
  } else {
    producer->want_all_tasks();
  }
  return channel;
}

void VertexRun::count_work(TaskRun* task, std::chrono::nanoseconds start) {
  const auto time = ledger_.count_work(task ? task->id() : std::nullopt, start);
  if (task) task->record().busy_time += time;
}

VertexProgress VertexRun::progress() const {
  VertexProgress progress = ledger_.progress();
  progress.name = context_.name;
  progress.tasks = tasks_.size();
  progress.running_tasks = active_.size();
  progress.counters = counters_.snapshot();
  for (const auto& [index, task] : active_) {
    for (const auto& [name, value] : task->counters().snapshot()) progress.counters[name] += value;
  }
  progress.finished_tasks = tasks_.size() - (is_done() ? 0 : unfinished_tasks_);
  if (state_ >= State::kRunning || progress.rows_in > 0) progress.status = VertexStatus::kRunning;
  if (is_done()) progress.status = VertexStatus::kDone;
  return progress;
}

// Stopping.

void VertexRun::close_input(TaskId task, std::size_t input) {
  const auto [edge, producer] = inputs_[input];
  if (!task) return close_whole_input(inputs_[input]);
  if (edge->is_closed() || edge->channel(*task).is_closed()) return;
  edge->close_channel(*task);
  if (edge->is_closed()) {
    producer->on_output_closed(*edge);
  } else if (feeds_by_task(*edge) && producer->tasks_[*task] != TaskState::kDone) {
    producer->add_urgent_job([producer, task] { producer->drop_task_if_unread(*task); });
  }
}

void VertexRun::close_whole_input(const Input& input) {
  if (input.edge->is_closed()) return;
  input.edge->close();
  input.producer->on_output_closed(*input.edge);
}

void VertexRun::on_output_closed(const EdgeRun& edge) {
  if (state_ >= State::kStopping) return;
  --open_outputs_;
  if (!feeds_by_task(edge)) --open_wide_outputs_;
  if (open_wide_outputs_ > 0) return;
  add_urgent_job([this] { open_outputs_ == 0 ? stop() : drop_unread_tasks(); });
}

void VertexRun::drop_unread_tasks() {
  for (std::size_t task = 0; task < tasks_.size(); ++task) drop_task_if_unread(task);
}

void VertexRun::drop_task_if_unread(std::size_t task) {
  if (state_ != State::kRunning || outputs_.empty() || open_wide_outputs_ > 0) return;
  const auto is_read = [&](EdgeRun* edge) { return !edge->is_closed() && !edge->channel(task).is_closed(); };
  if (tasks_[task] == TaskState::kDone || std::ranges::any_of(outputs_, is_read)) return;
  if (tasks_[task] == TaskState::kActive) {
    active_.at(task)->stop();
  } else {
    retire_task(task);
    end_if_finished();
  }
}

void VertexRun::stop() {
  if (state_ >= State::kStopping) return;
  state_ = State::kStopping;
  for (const Input& input : inputs_) close_whole_input(input);
  if (shared_phases_) shared_phases_->stop();
  for (const auto& [index, task] : active_) task->stop();
  end_if_finished();
}

void VertexRun::end_task(TaskId task) {
  TaskRun& attempt = task ? *active_.at(*task) : *shared_phases_;
  for (const auto& [name, value] : attempt.counters().snapshot()) counters_.add(name, value);
  for (Parcel& parcel : attempt.output().held) parcel.edge->store(parcel.partition, std::move(parcel.page));
  destroy_attempt(attempt, AttemptOutcome::kSucceeded);
  if (task) {
    retire_task(*task);
    admit_tasks();
  } else if (state_ == State::kSharing) {
    begin_sizing();
  }
  end_if_finished();
}

void VertexRun::destroy_attempt(TaskRun& attempt, AttemptOutcome outcome) {
  const TaskId task = attempt.id();
  ledger_.close(task, attempt.record(), outcome);
  if (task) {
    active_.erase(*task);
  } else {
    shared_phases_.reset();
  }
}

void VertexRun::retire_task(std::size_t task) {
  tasks_[task] = TaskState::kDone;
  --unfinished_tasks_;
  for (std::size_t input = 0; input < inputs_.size(); ++input) close_input(task, input);
  for (EdgeRun* edge : outputs_) {
    if (feeds_by_task(*edge)) edge->channel(task).end();
  }
}

void VertexRun::end_if_finished() {
  const bool has_run = state_ == State::kRunning && unfinished_tasks_ == 0;
  const bool has_stopped = state_ == State::kStopping && active_.empty() && !shared_phases_;
  if (!has_run && !has_stopped) return;
  state_ = State::kEnding;
  add_urgent_job([this] { end(); });
}

void VertexRun::end() {
  AttemptOutput leftovers;
  OutputWriter writer = make_writer(0, leftovers);
  if (std::ranges::any_of(outputs_, [](const EdgeRun* edge) { return is_shuffle(*edge); })) {
    work_unlocked(nullptr, [&] { writer.flush_shuffles(); });
    deliver(writer, nullptr);
  }
  for (std::size_t output = 0; output < outputs_.size(); ++output) {
    outputs_[output]->end();
    consumers_[output]->on_input_ended(*outputs_[output]);
  }
  is_released_ = true;
  work_unlocked(nullptr, [this] { processor_->release(); });
  ledger_.note_end();
  state_ = State::kDone;
  run_.on_vertex_done(ledger_.vertex());
}

// After the run.

void VertexRun::prepare_commit() {
  blame([this] { processor_->prepare_commit(); });
}

void VertexRun::commit() {
  blame([this] { processor_->commit(); });
  is_committed_ = true;
}

VertexReport VertexRun::take_report(CounterValues& totals) {
  return ledger_.take_report(counters_.snapshot(), totals);
}

}  // namespace jaldi
