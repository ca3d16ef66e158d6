#include "tools/cli/console.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "operators/expression/value_text.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using namespace std::chrono_literals;

std::chrono::nanoseconds pause_after_writing(int descriptor) {
  if (isatty(descriptor) != 0) return 1s;
  // The program behind a pipe may write to the terminal, and there is no telling when.
  struct stat status{};
  const bool is_pipe =
      fstat(descriptor, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
  return is_pipe ? std::chrono::years(1) : 0s;
}

}  // namespace

Console::Console(const Session& session, Interrupts& interrupts, Style style, RunFiles* files)
    : session_(session),
      style_(style),
      files_(files),
      output_(STDOUT_FILENO, "standard output", interrupts),
      messages_(STDERR_FILENO, "standard error", interrupts),
      pause_after_output_(pause_after_writing(STDOUT_FILENO)) {}

void Console::print_output(std::string_view text) {
  if (pause_after_output_ > 0s) progress_.hide_for(pause_after_output_);
  output_.write(text);
}

void Console::print_message(std::string_view line) { prompt(std::string(line) + "\n"); }

void Console::prompt(std::string_view text) {
  progress_.erase();
  messages_.try_write(text);
}

void Console::on_schema(const Schema& schema) {
  rows_ = 0;
  if (!style_.prints_rows || !session_.settings().get(settings::kPrintHeader)) return;
  std::vector<std::string> names;
  for (const Field& field : schema) names.push_back(field.name);
  print_output(join(names, "\t") + "\n");
}

void Console::on_rows(const Batch& rows) {
  if (!style_.prints_rows) return;
  rows_ = rows_.value_or(0) + rows.rows;
  text_.clear();
  append_display_rows(rows, text_);
  print_output(text_);
}

std::optional<std::chrono::milliseconds> Console::progress_interval() const {
  return style_.shows_progress && ProgressDisplay::is_possible(messages_) ? std::optional(200ms)
                                                                          : std::nullopt;
}

void Console::on_progress(std::span<const VertexProgress> vertices, std::chrono::nanoseconds elapsed) {
  progress_.show(vertices, elapsed);
}

void Console::on_dag_end(const proto::Dag& dag, const RunReport& report) {
  progress_.erase();
  if (files_) files_->add_run(dag, report);
}

void Console::on_end(std::chrono::duration<double> elapsed) {
  const std::string fetched = rows_ ? ", Fetched: " + std::to_string(*rows_) + " row(s)" : "";
  rows_.reset();
  has_failed_ = false;
  char seconds[32];
  std::snprintf(seconds, sizeof seconds, "%.3f", elapsed.count());
  if (style_.prints_times) print_message("Time taken: " + std::string(seconds) + " seconds" + fetched);
}

void Console::on_error(const Error& error) {
  rows_.reset();
  if (error.code() == ErrorCode::kCancelled || !session_.settings().get(settings::kIgnoreErrors)) throw error;
  print_message(error.what());
  has_failed_ = true;
}

}  // namespace jaldi
