#include "tools/cli/shell.h"

#include <csignal>

#include "engine/display_text.h"
#include "planner/sql/script.h"
#include "runtime/environment.h"
#include "runtime/io/paths.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"
#include "tools/cli/line_editor.h"

namespace jaldi {
namespace {

std::optional<std::string> history_file() {
  const std::optional<std::string> home = nonempty_environment_variable("HOME");
  return home ? std::optional(child_location(*home, ".jaldi_history")) : std::nullopt;
}

/// People leave the semicolon off these.
bool asks_to_leave(std::string_view text) {
  const std::string word = to_lower(trim(text));
  return word == "quit" || word == "exit" || word == "!quit" || word == "!exit" || word == "!q";
}

class Shell {
 public:
  Shell(Session& session, Console& console, Interrupts& interrupts)
      : session_(session),
        console_(console),
        interrupts_(interrupts),
        editor_(history_file(), std::bind_front(&Shell::completions, this), interrupts) {}

  /// Returns false once the user is done.
  bool run_next() {
    bool is_running = false;
    try {
      if (!read_statements()) return false;
      is_running = true;
      if (mask_secrets(text_) == text_) editor_.remember(std::string(trim(text_)));
      return session_.run_script({"", text_}, console_) != ScriptEnd::kQuit;
    } catch (const Error& error) {
      const int signal = interrupts_.pending();
      if (signal == 0 && is_running) {
        console_.print_message(error.what());
      } else if (signal == SIGINT) {
        console_.print_message(is_running ? "\ncancelled" : "");
        interrupts_.clear();
      } else {
        throw;
      }
      return true;
    }
  }

 private:
  [[nodiscard]] std::string prompt() const {
    const Settings& settings = session_.settings();
    const std::string database =
        settings.get(settings::kPrintDatabase) ? " (" + session_.database() + ")" : "";
    const std::string name = visible(settings.get(settings::kPrompt) + database);
    return (text_.empty() ? name : std::string(width_of(name), ' ')) + "> ";
  }

  /// Reads lines until the statements that they begin have ended.
  bool read_statements() {
    text_.clear();
    do {
      const std::optional<std::string> line = editor_.read_line(prompt());
      if (!line) console_.print_message("");
      if (!line || (text_.empty() && asks_to_leave(*line))) return false;
      if (!text_.empty() || !trim(*line).empty()) text_ += *line;
    } while (text_.empty() || ends_inside_statement(text_));
    return true;
  }

  std::vector<std::string> completions(std::string_view line, std::size_t cursor) {
    try {
      return session_.completions(text_ + std::string(line), text_.size() + cursor);
    } catch (const Error&) {
      // The statement will report a metastore that cannot be read.
      return {};
    }
  }

  Session& session_;
  Console& console_;
  Interrupts& interrupts_;
  LineEditor editor_;
  std::string text_;
};

}  // namespace

void run_shell(Session& session, Console& console, Interrupts& interrupts) {
  Shell shell(session, console, interrupts);
  while (shell.run_next()) {
  }
}

}  // namespace jaldi
