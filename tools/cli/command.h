#pragma once

#include "tools/cli/console.h"
#include "tools/cli/options.h"

namespace jaldi {

/// The site files, under the command line. Prints their warnings.
Settings starting_settings(const Options& options);

/// Does what the options ask for, in a session of its own.
class Command {
 public:
  /// The options must outlive it. Create it before any other thread starts.
  explicit Command(const Options& options);

  /// Prints what went wrong, if anything did, and returns the exit status.
  int run();

 private:
  void use_sql(Console& console, RunFiles& files);
  void use_dag_file(Console& console, RunFiles& files);
  /// Draws it and prints it, as far as the options ask.
  void show_plan(const proto::DagFile& dag, Console& console, RunFiles& files);
  void stop_work(std::chrono::nanoseconds since_signal);
  int report_failure(const std::string& message);

  const Options& options_;
  Session session_;
  std::atomic<bool> is_shell_ = false;
  std::atomic<bool> has_reported_ = false;
  std::chrono::nanoseconds grace_start_{};
  Interrupts interrupts_;
};

}  // namespace jaldi
