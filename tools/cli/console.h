#pragma once

#include <string>
#include <string_view>

#include "planner/session/session.h"
#include "tools/cli/progress_display.h"
#include "tools/cli/run_files.h"
#include "tools/cli/streams.h"

namespace jaldi {

/// Prints rows to standard output as Hive does, and all else to standard error.
class Console final : public StatementListener {
 public:
  struct Style {
    bool prints_rows = true;
    bool prints_times = true;
    bool shows_progress = true;
  };

  /// The runs that it hears of go to `files`, if that is given.
  Console(const Session& session, Interrupts& interrupts, Style style, RunFiles* files = nullptr);

  void print_output(std::string_view text);
  void print_message(std::string_view line);
  void prompt(std::string_view text);

  void on_schema(const Schema& schema) override;
  void on_rows(const Batch& rows) override;
  [[nodiscard]] std::optional<std::chrono::milliseconds> progress_interval() const override;
  [[nodiscard]] bool wants_time_slices() const override { return files_ && files_->wants_time_slices(); }
  void on_progress(std::span<const VertexProgress> vertices, std::chrono::nanoseconds elapsed) override;
  void on_dag_end(const proto::Dag& dag, const RunReport& report) override;
  void on_warning(const std::string& text) override { print_message(text); }
  void on_end(std::chrono::duration<double> elapsed) override;
  void on_error(const Error& error) override;

  /// Whether the latest statement failed, and that was ignored.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  const Session& session_;
  Style style_;
  RunFiles* files_;
  Stream output_;
  Stream messages_;
  ProgressDisplay progress_{messages_};
  /// How long output keeps the progress table away.
  std::chrono::nanoseconds pause_after_output_;
  std::optional<std::size_t> rows_;
  std::string text_;
  bool has_failed_ = false;
};

}  // namespace jaldi
