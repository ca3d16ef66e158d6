#pragma once

#include <string>
#include <string_view>

#include "planner/session/session.h"
#include "tools/cli/log.h"
#include "tools/cli/progress_display.h"
#include "tools/cli/result_writer.h"
#include "tools/cli/run_files.h"
#include "tools/cli/streams.h"

namespace jaldi {

/// Prints rows to standard output, and all else to standard error.
class Console final : public StatementListener {
 public:
  struct Style {
    bool prints_rows = true;
    bool prints_times = true;
    bool shows_progress = true;
    bool echoes_statements = false;
    ResultStyle results;
  };

  /// The runs that it hears of go to `files`, if that is given.
  Console(Session& session, Interrupts& interrupts, Style style, RunFiles* files = nullptr);

  void print_output(std::string_view text);
  void print_message(std::string_view line);
  /// A local file, a pipe or a URI.
  std::string read_file(const std::string& path);

  void on_statement(std::string_view text, bool is_command) override;
  void on_column_tables(std::span<const std::string> tables) override {
    tables_.assign(tables.begin(), tables.end());
  }
  void on_schema(const Schema& schema) override;
  void on_rows(const Batch& rows) override;
  [[nodiscard]] bool wants_padded_text() const override {
    return style_.results.layout == ResultStyle::Layout::kHive;
  }
  [[nodiscard]] std::optional<std::chrono::milliseconds> progress_interval() const override;
  [[nodiscard]] bool wants_time_slices() const override { return files_ && files_->wants_time_slices(); }
  void on_progress(std::span<const VertexProgress> vertices, std::chrono::nanoseconds elapsed) override;
  void on_dag_end(const proto::Dag& dag, const RunReport& report) override;
  void on_warning(const std::string& text) override;
  void on_end(std::chrono::duration<double> elapsed) override;
  void on_error(const Error& error) override;
  std::string read_script(const std::string& path) override;
  void run_program(const std::vector<std::string>& words) override;

  /// Whether the latest statement failed, and that was ignored.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  [[nodiscard]] ResultStyle result_style() const;
  [[nodiscard]] std::vector<std::string> column_names(const Schema& schema, const ResultStyle& style) const;
  void print_result_text();
  void forget_statement();

  Session& session_;
  Interrupts& interrupts_;
  Style style_;
  RunFiles* files_;
  Stream output_;
  Stream messages_;
  ProgressDisplay progress_{messages_};
  Log log_;
  /// How long output keeps the progress table away.
  std::chrono::nanoseconds pause_after_output_;
  bool has_failed_ = false;

  // Of the statement in hand.
  bool is_command_ = false;
  std::vector<std::string> tables_;
  std::unique_ptr<ResultWriter> writer_;
  std::size_t rows_ = 0;
  std::string text_;
};

}  // namespace jaldi
