#pragma once

#include <optional>
#include <string>

#include "engine/trace.h"
#include "tools/cli/graphviz.h"
#include "tools/cli/options.h"

namespace jaldi {

/// The files that --dot and --trace name. They are left as they were until write().
class RunFiles {
 public:
  /// Throws now if it can tell that one could not be written later.
  RunFiles(const Options& options, Interrupts& interrupts);

  [[nodiscard]] bool wants_drawing() const { return options_.dot_output.has_value(); }
  [[nodiscard]] bool wants_time_slices() const { return options_.trace_output.has_value(); }

  /// A run has just ended. The trace holds all runs, the drawing only the last.
  void add_run(const proto::Dag& dag, const RunReport& report);
  void set_drawing(std::string dot) { drawing_ = std::move(dot); }
  void write();

 private:
  const Options& options_;
  Interrupts& interrupts_;
  std::optional<Graphviz> graphviz_;
  std::optional<std::string> drawing_;
  Trace trace_;
  std::optional<std::chrono::steady_clock::time_point> first_start_;
};

}  // namespace jaldi
