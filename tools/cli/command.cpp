#include "tools/cli/command.h"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "planner/session/site_files.h"
#include "planner/sql/script.h"
#include "runtime/environment.h"
#include "runtime/hive_settings.h"
#include "runtime/io/paths.h"
#include "runtime/io/uri.h"
#include "runtime/setting_names.h"
#include "tools/cli/shell.h"

namespace jaldi {
namespace {

/// How long cancelled work that leaves no trace gets to end by itself, and say where it was.
constexpr std::chrono::milliseconds kGracePeriod{50};

/// Those that exist, in Hive's order.
std::vector<std::string> hiverc_files() {
  std::vector<std::string> paths;
  const auto add = [&](const std::optional<std::string>& folder, std::string_view name) {
    if (folder && access(child_location(*folder, name).c_str(), F_OK) == 0)
      paths.push_back(child_location(*folder, name));
  };
  add(nonempty_environment_variable("HIVE_HOME"), "bin/.hiverc");
  add(hive_configuration_folder(), ".hiverc");
  add(nonempty_environment_variable("HOME"), ".hiverc");
  return paths;
}

}  // namespace

Settings starting_settings(const Options& options) {
  const auto warn = [](const std::string& line) { std::fprintf(stderr, "%s\n", line.c_str()); };
  Settings settings = read_site_files(options.settings, warn);
  for (const auto& [name, value] : options.settings.overrides()) {
    if (const auto warning = setting_warning(name, value))
      warn("--hiveconf: warning: " + render_error(*warning, {}));
  }
  // The flag names a folder of this machine, whatever fs.defaultFS is.
  const std::string warehouse = settings.get(settings::kWarehouse);
  if (warehouse == options.warehouse && warehouse.starts_with('/') &&
      qualified_location(warehouse, settings) != warehouse)
    settings.set(settings::kWarehouse.name, "file:" + warehouse);
  return settings;
}

Command::Command(const Options& options)
    : options_(options),
      session_(starting_settings(options)),
      interrupts_(std::bind_front(&Command::stop_work, this)) {
  for (const auto& [name, value] : options.variables) session_.set_variable(name, value);
}

int Command::run() {
  try {
    RunFiles files(options_, interrupts_);
    Console console(session_, interrupts_,
                    {.prints_times = !options_.silent,
                     .shows_progress = !options_.silent,
                     .echoes_statements = options_.verbose,
                     .results = options_.results},
                    &files);
    if (options_.command == Options::Command::kRun || options_.command == Options::Command::kDot) {
      use_dag_file(console, files);
    } else {
      use_sql(console, files);
    }
    files.write();
    return console.has_failed() && !is_shell_ ? 1 : 0;
  } catch (const Error& error) {
    return report_failure(render_error(error, {}));
  } catch (const std::exception& error) {
    return report_failure(error.what());
  }
}

// Planning, and freeing a large run's memory, do not notice a signal. Neither needs to be waited for.
void Command::stop_work(std::chrono::nanoseconds since_signal) {
  session_.cancel();
  const int signal = interrupts_.pending();
  // A statement that was already committing also gets the time to say that it succeeded.
  if (since_signal.count() == 0 || session_.is_changing_data()) grace_start_ = since_signal;
  if (since_signal - grace_start_ < kGracePeriod || (is_shell_ && signal == SIGINT)) return;
  pollfd wanted{.fd = STDERR_FILENO, .events = POLLOUT};
  // This thread must not wait, since it is the one that ends waits.
  if (!has_reported_.exchange(true) && poll(&wanted, 1, 0) > 0) {
    Stream messages(STDERR_FILENO, "standard error", interrupts_);
    if (!options_.silent) ProgressDisplay::erase_any(messages);
    if (signal != SIGPIPE) messages.try_write("cancelled\n");
  }
  std::_Exit(exit_status_of(signal));
}

int Command::report_failure(const std::string& message) {
  const int signal = interrupts_.pending();
  // A reader such as `head` has all that it wanted.
  if (!has_reported_.exchange(true) && signal != SIGPIPE)
    Console(session_, interrupts_, {}).print_message(message);
  return signal == 0 ? 1 : exit_status_of(signal);
}

void Command::use_sql(Console& console, RunFiles& files) {
  const bool is_planning = options_.command == Options::Command::kPlan;
  // With `plan`, standard output is the plan's alone.
  Console quiet(session_, interrupts_,
                {.prints_rows = !is_planning, .prints_times = false, .shows_progress = !options_.silent});
  if (options_.database) session_.use_database(*options_.database);
  for (const std::string& path : options_.init_files.empty() ? hiverc_files() : options_.init_files) {
    if (session_.run_script({path, quiet.read_script(path)}, quiet) == ScriptEnd::kQuit) return;
  }
  if (!options_.sql && !options_.file && !is_planning && isatty(STDIN_FILENO) != 0) {
    is_shell_ = true;
    return run_shell(session_, console, interrupts_);
  }
  const std::string name = options_.sql ? "-e" : options_.file.value_or("stdin");
  const std::string script = options_.sql ? *options_.sql
                             : options_.file
                                 ? console.read_script(name)
                                 : script_text(Stream(STDIN_FILENO, name, interrupts_).read_all(), name);
  interrupts_.check();
  if (!is_planning) return void(session_.run_script({name, script}, console));
  show_plan(session_.plan_script({name, script}, quiet), console, files);
}

void Command::use_dag_file(Console& console, RunFiles& files) {
  const std::string& path = options_.file.value();
  const std::string content = console.read_file(path);
  const DagFileOptions loading{[&](std::string_view variable) { return session_.substitute(variable); },
                               options_.command == Options::Command::kRun};
  try {
    const proto::DagFile dag = load_dag_file(content, session_.functions(), session_.resources(), loading);
    interrupts_.check();
    if (options_.command == Options::Command::kDot || options_.check_only)
      return show_plan(dag, console, files);
    console.on_end(session_.run_dag(dag, console).wall_time);
  } catch (const Error& error) {
    throw Error(error.code(), render_error(error, {path, content}));
  }
}

void Command::show_plan(const proto::DagFile& dag, Console& console, RunFiles& files) {
  const auto render = [&](PlanFormat format) {
    return render_plan(dag, format, session_.functions(), session_.resources());
  };
  if (files.wants_drawing()) files.set_drawing(render(PlanFormat::kDot));
  if (options_.plan_format) console.print_output(render(*options_.plan_format));
}

}  // namespace jaldi
