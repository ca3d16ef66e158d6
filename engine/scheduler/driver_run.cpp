#include "engine/scheduler/driver_run.h"

#include "engine/scheduler/task_run.h"

namespace jaldi {

DriverRun::DriverRun(TaskRun& task)
    : task_(task),
      vertex_(task.vertex()),
      state_(task.input() ? State::kHungry : State::kFinishing),
      writer_(vertex_.make_writer(task.id(), task.output())) {
  vertex_.run().jobs.add(job());
}

JobQueue::Job DriverRun::job() {
  return {{&vertex_, &task_}, [this] { resume(); }};
}

void DriverRun::resume() {
  JobQueue& jobs = vertex_.run().jobs;
  const auto deadline = Clock::now() + kTimeSlice;
  for (bool has_time = true;; has_time = !jobs.has_failed() && Clock::now() < deadline) {
    // A driver waits for room even to end, or a stream of short tasks would never be held back.
    if (Channel* full = writer_.full_channel()) return full->wait_for_room(job());
    if (state_ == State::kEnded) return end();
    if (!has_time) {
      task_.recruit();
      return jobs.add(job());
    }
    if (const SideInput* side = task_.wanted_side_input()) {
      Channel& channel = task_.side_input(side->input);
      if (!fetch_side(channel)) return task_.wait_for_page(channel, job());
    }
    if (state_ == State::kHungry && !fetch()) return task_.wait_for_page(*task_.input(), job());
    const bool is_last_of_vertex = !vertex_.has_unstarted_tasks();
    vertex_.work_unlocked(&task_, [&] { work(deadline, is_last_of_vertex); });
    vertex_.ledger().count_rows(task_.record(), std::exchange(rows_in_, 0), writer_.take_row_count());
    if (state_ == State::kSated) {
      task_.close_input();
      state_ = State::kFinishing;
    }
    vertex_.deliver(writer_, &task_);
  }
}

bool DriverRun::fetch() {
  Channel& channel = *task_.input();
  channel.resume();
  if (channel.is_exhausted()) {
    state_ = State::kFinishing;
    return true;
  }
  // What is held back goes out before the wait: it may be all that a LIMIT downstream needs.
  if (channel.is_empty()) return writer_.holds_small_batches();
  // Joining pages copies them, which pays only for small ones.
  channel.take(pages_, vertex_.run().page_rows / 4);
  state_ = State::kPushing;
  task_.recruit();
  return true;
}

bool DriverRun::fetch_side(Channel& channel) {
  channel.resume();
  if (channel.is_empty()) return channel.is_exhausted();
  channel.take(side_pages_, vertex_.run().page_rows / 4);
  return true;
}

void DriverRun::end() {
  if (!task_.id() && task_.record().rows_out > 0) {
    throw Error(ErrorCode::kInvalid, "a shared phase may not emit rows");
  }
  // Not before its pages were delivered, or the rows left behind could overtake them.
  writer_.leave_shuffles();
  task_.end_driver(*this);
}

void DriverRun::work(Clock::time_point deadline, bool is_last_of_vertex) {
  if (state_ == State::kHungry) return writer_.flush_small_batches();
  if (SideInput* side = task_.wanted_side_input()) {
    side->rows = load(side_pages_);
    side->is_wanted = false;
  }
  const JobQueue& jobs = vertex_.run().jobs;
  for (bool goes_on = true; goes_on && !jobs.has_failed();) {
    call_driver();
    const bool is_due = state_ == State::kEnded || Clock::now() >= deadline;
    if (is_due) writer_.flush_small_batches();
    goes_on = !is_due && !writer_.has_pages() && !task_.wanted_side_input() &&
              (state_ == State::kPushing || state_ == State::kFinishing);
  }
  vertex_.run().resident_memory.check();
  if (state_ != State::kEnded) return;
  driver_.reset();
  input_ = {};
  writer_.flush_persisted_shuffles();
  if (is_last_of_vertex) writer_.flush_shuffles();
}

void DriverRun::call_driver() {
  if (task_.is_stopped()) {
    state_ = State::kEnded;
    return;
  }
  if (!driver_) driver_ = task_.phase().make_driver();
  if (state_ == State::kFinishing) {
    if (driver_->finish(writer_) != Demand::kAgain) state_ = State::kEnded;
    return;
  }
  if (!pages_.empty()) input_ = load(pages_);
  const Demand demand = input_.rows == 0 ? Demand::kMore : driver_->push(input_, writer_);
  if (demand == Demand::kAgain) return;
  input_ = {};
  state_ = demand == Demand::kMore ? State::kHungry : State::kSated;
}

Batch DriverRun::load(std::vector<PagePtr>& pages) {
  Batch rows;
  if (pages.size() == 1) {
    rows = pages.front()->read();
  } else {
    std::size_t count = 0;
    for (const PagePtr& page : pages) count += page->rows();
    BatchBuilder joined(count);
    for (const PagePtr& page : pages) joined.append(page->read());
    rows = joined.build();
  }
  pages.clear();
  rows_in_ += rows.rows;
  return rows;
}

}  // namespace jaldi
