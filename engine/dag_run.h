#pragma once

#include <functional>
#include <memory>

#include "engine/registry.h"
#include "engine/run_report.h"
#include "runtime/resources.h"

namespace jaldi {

namespace proto {
class Dag;
}

/// One run of a DAG. Several runs may share their Resources, and then take turns on the threads.
///
/// Work is driven by demand: vertices without outgoing edges start at once, and any other starts when a
/// consumer begins to read it. A vertex that nobody reads never runs, and is committed like the rest.
class DagRun {
 public:
  /// Checks the DAG and makes its processors. It keeps no reference to its arguments.
  DagRun(const proto::Dag& dag, const Registry& registry, Resources resources);
  ~DagRun();

  /// Before run(): makes it fill RunReport::slices.
  void record_time_slices();
  /// Runs the DAG and commits it, or aborts it and throws the first Error that no retry mends. It blocks the
  /// calling thread, which must not be one of the pool's. Call it once. `on_prepared` is called between the
  /// processors' prepare_commit() and their commit(); if it throws, they are aborted.
  RunReport run(const std::function<void()>& on_prepared = {});
  /// Makes run() throw kCancelled, unless it is already committing. Any thread may call it, at any time.
  void cancel();
  /// The vertices, in the DAG's order. Any thread may call it, at any time, but for a processor that is
  /// being made, discarded or aborted.
  [[nodiscard]] std::vector<VertexProgress> progress() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace jaldi
