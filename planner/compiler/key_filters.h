#pragma once

#include <tuple>
#include <vector>

#include "planner/compiler/dag_edges.h"
#include "planner/compiler/stream.h"
#include "planner/statistics/estimator.h"
#include "runtime/settings.h"

namespace jaldi {

/// Chooses which joins' keys are sent to which scans, to drop rows there that could never match.
class KeyFilters {
 public:
  KeyFilters(Estimator& estimator, const Settings& settings) : estimator_(estimator), settings_(settings) {}

  /// The rows of `filtered` whose value `source` lacks are known not to matter.
  void offer(const KeySource& source, const StreamColumn& filtered);
  /// The same for a value that is computed from `filtered` alone.
  void offer(const KeySource& source, const Expr& value, const StreamColumn& filtered);

  /// Another filter on offer drops all that `source` would, so this one can only help two scans to be one.
  void note_implied(const KeySource& source, const StreamColumn& filtered);

  /// Adds those that pay, the strongest first, with their edges. One that would close a cycle is left out.
  void add_to(proto::DagFile& dag);

 private:
  struct Candidate {
    KeySource source;
    ScanOrigin target;
    double passing_share;
    /// It is not expected to pay, but costs so little that it is tried where the keys arrive anyway.
    bool is_gamble;
    /// If the keys are compared with a value computed from a partition column: that value, for each location.
    std::vector<Expr> computed;
  };

  void consider(const KeySource& source, const ScanOrigin& target, std::vector<Expr> computed = {});
  void share_scans(proto::DagFile& dag, DagEdges& edges);

  Estimator& estimator_;
  const Settings& settings_;
  std::vector<Candidate> candidates_;
  /// The vertex and key of a source, and its target.
  std::vector<std::tuple<std::size_t, Expr, ScanOrigin>> implied_;
};

}  // namespace jaldi
