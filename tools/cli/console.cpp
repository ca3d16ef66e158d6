#include "tools/cli/console.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <set>
#include <sstream>

#include "engine/dag_text.h"
#include "planner/sql/script.h"
#include "runtime/io/uri.h"
#include "runtime/setting_names.h"
#include "tools/cli/child_process.h"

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

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

}  // namespace

Console::Console(Session& session, Interrupts& interrupts, Style style, RunFiles* files)
    : session_(session),
      interrupts_(interrupts),
      style_(std::move(style)),
      files_(files),
      output_(STDOUT_FILENO, "standard output", interrupts),
      messages_(STDERR_FILENO, "standard error", interrupts),
      log_(session.settings(), std::bind_front(&Console::print_message, this)),
      pause_after_output_(pause_after_writing(STDOUT_FILENO)) {}

void Console::print_output(std::string_view text) {
  if (pause_after_output_ > 0s) progress_.hide_for(pause_after_output_);
  output_.write(text);
}

void Console::print_message(std::string_view line) {
  progress_.erase();
  messages_.try_write(std::string(line) + "\n");
}

std::string Console::read_file(const std::string& path) {
  if (Uri::parse(path)) return read_whole_file(*session_.resources().files, path);
  return Stream::open(path, interrupts_).read_all();
}

std::string Console::read_script(const std::string& path) { return script_text(read_file(path), path); }

void Console::run_program(const std::vector<std::string>& words) {
  const Stream nothing = Stream::in_memory("", interrupts_);
  const int status =
      run_child(words, {&nothing, style_.prints_rows ? &output_ : &messages_, &messages_}, interrupts_);
  if (status != 0)
    throw Error(ErrorCode::kInvalid, words.front() + " failed with exit status " + std::to_string(status));
}

void Console::on_statement(std::string_view text, bool is_command) {
  is_command_ = is_command;
  if (style_.echoes_statements && style_.prints_rows) print_output(std::string(text) + "\n");
  log_.write(LogLevel::kInfo, "Executing: " + std::string(text));
}

ResultStyle Console::result_style() const {
  if (is_command_) return {.has_header = false};
  ResultStyle style = style_.results;
  const Settings& settings = session_.settings();
  if (style.layout == ResultStyle::Layout::kHive) style.has_header &= settings.get(settings::kPrintHeader);
  style.names_tables &= settings.get(settings::kUniqueColumnNames);
  style.escapes_line_ends = settings.get(settings::kEscapeLineEnds);
  return style;
}

std::vector<std::string> Console::column_names(const Schema& schema, const ResultStyle& style) const {
  std::map<std::string, std::size_t> uses;
  for (const Field& field : schema) ++uses[field.name];
  std::set<std::string> taken;
  std::vector<std::string> names;
  for (const Field& field : schema) {
    const bool must_differ = style.layout != ResultStyle::Layout::kHive && uses[field.name] > 1;
    const std::string table = names.size() < tables_.size() ? tables_[names.size()] : "";
    std::string name =
        !table.empty() && (style.names_tables || must_differ) ? table + "." + field.name : field.name;
    if (must_differ && !taken.insert(name).second) name += "_" + std::to_string(names.size());
    names.push_back(std::move(name));
  }
  return names;
}

void Console::on_schema(const Schema& schema) {
  if (!style_.prints_rows) return;
  const ResultStyle style = result_style();
  writer_ = make_result_writer(style, column_names(schema, style));
  writer_->begin(text_);
  print_result_text();
}

void Console::on_rows(const Batch& rows) {
  if (!writer_) return;
  rows_ += rows.rows;
  writer_->write(rows, text_);
  print_result_text();
}

void Console::print_result_text() {
  if (!text_.empty()) print_output(text_);
  text_.clear();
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
  if (!log_.wants(LogLevel::kDebug)) return;
  std::istringstream figures(describe_dag(dag, &report));
  for (std::string line; std::getline(figures, line);) log_.write(LogLevel::kDebug, line);
}

void Console::on_warning(const std::string& text) {
  print_message(text);
  log_.write(LogLevel::kWarn, first_line(text));
}

void Console::on_end(std::chrono::duration<double> elapsed) {
  if (writer_) writer_->end(text_);
  print_result_text();
  char seconds[32];
  std::snprintf(seconds, sizeof seconds, "%.3f", elapsed.count());
  const std::string summary = "Time taken: " + std::string(seconds) + " seconds" +
                              (writer_ ? ", Fetched: " + std::to_string(rows_) + " row(s)" : "");
  if (!is_command_) log_.write(LogLevel::kInfo, "Completed. " + summary);
  if (!is_command_ && style_.prints_times) print_message(summary);
  forget_statement();
  has_failed_ = false;
}

void Console::on_error(const Error& error) {
  forget_statement();
  log_.write(LogLevel::kError, first_line(error.what()));
  if (error.code() == ErrorCode::kCancelled || !session_.settings().get(settings::kIgnoreErrors)) throw error;
  print_message(error.what());
  has_failed_ = true;
}

void Console::forget_statement() {
  is_command_ = false;
  tables_.clear();
  writer_.reset();
  rows_ = 0;
  text_.clear();
}

}  // namespace jaldi
