#pragma once

#include <span>

#include "engine/run_report.h"
#include "tools/cli/streams.h"

namespace jaldi {

/// Keeps a table of a long run's progress below the last line of a terminal. Nothing else may be written to
/// the terminal until it is erased.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(Stream& terminal) : terminal_(terminal) {}
  ProgressDisplay(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { erase(); }

  /// Whether the stream is a terminal whose cursor can be moved.
  static bool is_possible(const Stream& stream);
  /// Erases whatever table the stream may be showing.
  static void erase_any(Stream& stream);

  void show(std::span<const VertexProgress> vertices, std::chrono::nanoseconds elapsed);
  void erase();
  /// Erases it, and keeps it away for a while.
  void hide_for(std::chrono::nanoseconds duration);

 private:
  Stream& terminal_;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point hidden_until_;
};

}  // namespace jaldi
