#include "tools/cli/command.h"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "tools/cli/shell.h"

namespace jaldi {
namespace {

/// How long cancelled work that leaves no trace gets to end by itself, and say where it was.
constexpr std::chrono::milliseconds kGracePeriod{50};

}  // namespace

Command::Command(const Options& options)
    : options_(options), session_(options.settings), interrupts_(std::bind_front(&Command::stop_work, this)) {
  for (const auto& [name, value] : options.variables) session_.set_variable(name, value);
}

int Command::run() {
  try {
    RunFiles files(options_, interrupts_);
    Console console(session_, interrupts_,
                    {.prints_times = !options_.silent, .shows_progress = !options_.silent}, &files);
    if (options_.command == Options::Command::kRun || options_.command == Options::Command::kDot) {
      use_dag_file(console, files);
    } else {
      use_sql(console, files);
    }
    files.write();
    return console.has_failed() ? 1 : 0;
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
  for (const std::string& path : options_.init_files) session_.run_script({path, read_file(path)}, quiet);
  if (!options_.sql && !options_.file && !is_planning && isatty(STDIN_FILENO) != 0) {
    is_shell_ = true;
    return run_shell(session_, console, interrupts_);
  }
  const std::string name = options_.sql ? "-e" : options_.file.value_or("stdin");
  const std::string script = options_.sql    ? *options_.sql
                             : options_.file ? read_file(name)
                                             : Stream(STDIN_FILENO, name, interrupts_).read_all();
  interrupts_.check();
  if (!is_planning) return session_.run_script({name, script}, console);
  show_plan(session_.plan_script({name, script}, quiet), console, files);
}

void Command::use_dag_file(Console& console, RunFiles& files) {
  const std::string& path = options_.file.value();
  const std::string content = read_file(path);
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

std::string Command::read_file(const std::string& path) { return Stream::open(path, interrupts_).read_all(); }

}  // namespace jaldi
