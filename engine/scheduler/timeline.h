#pragma once

#include <optional>
#include <thread>
#include <unordered_map>
#include <vector>

#include "engine/run_report.h"
#include "engine/scheduler/job_queue.h"

namespace jaldi {

/// A task of a vertex, or nothing for its shared phases.
using TaskId = std::optional<std::size_t>;

/// A run's clock, and on request what each thread did when. It is guarded by the run's lock.
class Timeline {
 public:
  void begin() { origin_ = Clock::now(); }
  [[nodiscard]] std::chrono::nanoseconds now() const { return Clock::now() - origin_; }

  void record_slices() { records_slices_ = true; }
  /// The calling thread has worked on `task` from `start` to `end`.
  void add_slice(std::size_t vertex, TaskId task, std::chrono::nanoseconds start,
                 std::chrono::nanoseconds end);
  [[nodiscard]] std::vector<TimeSlice> take_slices() { return std::move(slices_); }

 private:
  Clock::time_point origin_;
  bool records_slices_ = false;
  std::vector<TimeSlice> slices_;
  // Positions in `slices_`.
  std::unordered_map<std::thread::id, std::size_t> latest_slices_;
};

}  // namespace jaldi
