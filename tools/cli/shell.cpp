#include "tools/cli/shell.h"

#include <unistd.h>

#include <csignal>

#include "runtime/text.h"

namespace jaldi {
namespace {

/// Lines up to one that ends in a semicolon; nothing if the user is done.
std::optional<std::string> read_statements(Stream& keyboard, Console& console) {
  std::string text;
  for (std::string_view typed; !typed.ends_with(';'); typed = trim(text)) {
    console.prompt(typed.empty() ? "jaldi> " : "     > ");
    if (typed.empty()) text.clear();
    do {
      if (!keyboard.read_some(text)) {
        console.print_message("");
        return std::nullopt;
      }
    } while (!text.ends_with('\n'));
  }
  const std::string command = to_lower(trim(text));
  return command == "quit;" || command == "exit;" ? std::nullopt : std::optional(text);
}

}  // namespace

void run_shell(Session& session, Console& console, Interrupts& interrupts) {
  Stream keyboard(STDIN_FILENO, "standard input", interrupts);
  while (true) {
    std::optional<std::string> statements;
    try {
      statements = read_statements(keyboard, console);
      if (!statements) return;
      session.run_script({"", *statements}, console);
    } catch (const Error& error) {
      const int signal = interrupts.pending();
      if (signal == 0 && statements) {
        console.print_message(error.what());
      } else if (signal == SIGINT) {
        // The terminal has echoed ^C, with no line end.
        console.print_message(statements ? "\ncancelled" : "");
        interrupts.clear();
      } else {
        throw;
      }
    }
  }
}

}  // namespace jaldi
