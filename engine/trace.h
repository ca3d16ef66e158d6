#pragma once

#include <chrono>
#include <string>

#include "engine/run_report.h"

namespace jaldi {

namespace proto {
class Dag;
}

/// A timeline of runs in Chrome's JSON trace format, which Perfetto opens.
///
/// One group of tracks shows what each thread worked on, if the reports hold time slices. Each run then has a
/// group with a track for each vertex, and below it as many for its attempts as ran at once.
class Trace {
 public:
  /// Adds a run that began at `start` of the timeline.
  void add_run(const proto::Dag& dag, const RunReport& report, std::chrono::nanoseconds start);

  [[nodiscard]] std::string json() const;

 private:
  std::string events_;
  std::size_t runs_ = 0;
  std::size_t threads_ = 0;
};

}  // namespace jaldi
