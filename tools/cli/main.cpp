#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include "engine/dot.h"
#include "engine/run_report.h"
#include "runtime/text.h"
#include "tools/cli/console.h"
#include "tools/cli/interrupts.h"
#include "tools/cli/options.h"

namespace jaldi {
namespace {

class Command {
 public:
  explicit Command(const Options& options) : options_(options), session_(options.settings) {
    for (const auto& [name, value] : options.variables) session_.set_variable(name, value);
  }

  void run() {
    if (options_.command == Options::Command::kRun || options_.command == Options::Command::kDot)
      return use_dag_file();
    if (options_.database) session_.use_database(*options_.database);
    for (const std::string& path : options_.init_files) {
      Console quiet(session_, /*silent=*/true);
      session_.run_script({path, read_file(path)}, quiet);
    }
    const bool is_planning = options_.command == Options::Command::kPlan;
    if (!options_.sql && !options_.file && !is_planning && isatty(STDIN_FILENO) != 0) return run_shell();

    const std::string name = options_.sql ? "-e" : options_.file.value_or("stdin");
    const std::string script = options_.sql    ? *options_.sql
                               : options_.file ? read_file(name)
                                               : read_all(std::cin);
    if (!is_planning) return session_.run_script({name, script}, console_);
    // Standard output is the plan's alone.
    struct : StatementListener {
      void on_warning(const std::string& text) override { print_message(text); }
    } warnings;
    print_plan(session_.plan_script({name, script}, warnings), options_.plan_format);
  }

 private:
  // As a stream, since scripts also come from pipes.
  std::string read_all(std::istream& in) {
    const CancelOnInterrupt::Idle idle(interrupts_);
    return {std::istreambuf_iterator<char>(in), {}};
  }

  std::string read_file(const std::string& path) {
    std::ifstream in(path, std::ios::binary);
    if (in.peek(); !in.is_open() || in.bad()) {
      throw Error(ErrorCode::kIo, path + ": cannot read: " + std::generic_category().message(errno));
    }
    return read_all(in);
  }

  void print_plan(const proto::DagFile& dag, PlanFormat format) {
    print_output(render_plan(dag, format, session_.functions(), session_.resources()));
  }

  void use_dag_file() {
    const std::string& path = options_.file.value();
    const std::string content = session_.substitute(read_file(path));
    try {
      const proto::DagFile dag = load_dag_file(content, session_.functions(), session_.resources());
      if (options_.command == Options::Command::kDot) return print_plan(dag, PlanFormat::kDot);
      if (!options_.check_only) run_dag(dag);
    } catch (const Error& error) {
      throw Error(error.code(), render_error(error, {path, content}));
    }
  }

  void run_dag(const proto::DagFile& dag) {
    const RunReport report = session_.run_dag(dag, console_);
    console_.on_end(report.wall_time);
    if (!options_.dot_output) return;
    const auto file = session_.resources().files->create(*options_.dot_output);
    file->write(to_dot(lower_dag_file(dag, session_.functions(), session_.resources()).dag, &report));
    file->close();
  }

  // As in Hive, a statement runs when a line ends in a semicolon.
  void run_shell() {
    std::string pending;
    for (std::string line; prompt(pending.empty() ? "jaldi> " : "     > ", line);) {
      pending += line + "\n";
      const std::string typed = to_lower(trim(pending));
      if (typed == "quit;" || typed == "exit;") return;
      if (!typed.ends_with(';') && !typed.empty()) continue;
      try {
        session_.run_script({"", pending}, console_);
      } catch (const Error& error) {
        print_message(error.what());
      }
      pending.clear();
    }
  }

  bool prompt(std::string_view text, std::string& line) {
    const CancelOnInterrupt::Idle idle(interrupts_);
    std::cerr << text;
    return static_cast<bool>(std::getline(std::cin, line));
  }

  const Options& options_;
  Session session_;
  CancelOnInterrupt interrupts_{session_};
  Console console_{session_, options_.silent};
};

}  // namespace
}  // namespace jaldi

int main(int argc, char** argv) {
  try {
    const auto parsed = jaldi::parse_options({argv + 1, argv + argc});
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    jaldi::Command(std::get<jaldi::Options>(parsed)).run();
    return 0;
  } catch (const jaldi::Error& error) {
    jaldi::print_message(jaldi::render_error(error, {}));
  } catch (const std::exception& error) {
    jaldi::print_message(error.what());
  }
  return 1;
}
