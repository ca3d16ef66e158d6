#pragma once

#include <vector>

#include "planner/compiler/stream.h"
#include "planner/dag_file/dag_file.pb.h"
#include "planner/statistics/estimator.h"

namespace jaldi {

/// Chooses which joins' keys are sent to which scans, to drop rows there that could never match.
class KeyFilters {
 public:
  /// The rows of `filtered` whose value `source` lacks are known not to matter.
  void offer(const KeySource& source, const StreamColumn& filtered, Estimator& estimator);

  /// Adds those that pay, the strongest first, with their edges. One that would close a cycle is left out.
  void add_to(proto::DagFile& dag);

 private:
  struct Candidate {
    KeySource source;
    ScanOrigin target;
    double passing_share;
  };

  std::vector<Candidate> candidates_;
};

}  // namespace jaldi
