#pragma once

#include <optional>

#include "tools/python/native/interpreter.h"

namespace jaldi::python {

/// A Run for threads that have the GIL: it lets go of that while it waits, and a signal such as Ctrl-C
/// cancels it.
class InterruptibleRun {
 public:
  explicit InterruptibleRun(api::Run run) : run_(std::move(run)) {}
  InterruptibleRun(const InterruptibleRun&) = delete;
  ~InterruptibleRun();

  [[nodiscard]] std::vector<api::Column> columns() const;
  [[nodiscard]] std::optional<api::Batch> next() const;
  [[nodiscard]] api::Result wait() const;
  [[nodiscard]] const api::Run& run() const { return *run_; }

 private:
  void await(bool (api::Run::*is_ready)(std::chrono::milliseconds) const) const;

  /// Empty only while this is destroyed.
  std::optional<api::Run> run_;
};

}  // namespace jaldi::python
