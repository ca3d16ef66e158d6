#include "engine/scheduler/timeline.h"

namespace jaldi {
namespace {

// Work is timed by the batch. Slices are joined across the scheduler's own steps, or a trace would be huge.
constexpr std::chrono::microseconds kLongestJoinedGap{50};

}  // namespace

void Timeline::add_slice(std::size_t vertex, TaskId task, std::chrono::nanoseconds start,
                         std::chrono::nanoseconds end) {
  if (!records_slices_) return;
  const auto [latest, is_new] = latest_slices_.try_emplace(std::this_thread::get_id());
  std::size_t thread = latest_slices_.size() - 1;
  if (!is_new) {
    TimeSlice& last = slices_[latest->second];
    if (last.vertex == vertex && last.task == task && start - last.end <= kLongestJoinedGap) {
      last.end = end;
      return;
    }
    thread = last.thread;
  }
  latest->second = slices_.size();
  slices_.push_back({thread, vertex, task, start, end});
}

}  // namespace jaldi
