#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "tools/cli/streams.h"

struct editline;
struct history;

namespace jaldi {

/// Reads lines from the terminal on standard input, and shows them on standard error.
class LineEditor {
 public:
  /// Gives the words that could stand in place of the one that ends at `cursor`. Each begins with that word.
  using Completer = std::function<std::vector<std::string>(std::string_view line, std::size_t cursor)>;

  /// Without a file, the history lasts as long as this does.
  LineEditor(std::optional<std::string> history_file, Completer completer, Interrupts& interrupts);
  LineEditor(const LineEditor&) = delete;

  /// With its line end; nothing once the user is done. A signal throws kCancelled.
  std::optional<std::string> read_line(std::string prompt);
  /// One entry may have several lines, which are then recalled and edited together.
  void remember(const std::string& entry);

 private:
  static LineEditor& owner_of(editline* editor);
  bool read_character(wchar_t& character);
  unsigned char complete();

  std::optional<std::string> history_file_;
  Completer completer_;
  Stream keyboard_;
  Stream screen_;
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
  std::string prompt_;
  /// What has arrived but not been read, from `unread_` on.
  std::string typed_;
  std::size_t unread_ = 0;
  /// An exception cannot pass through libedit.
  std::exception_ptr failure_;
};

}  // namespace jaldi
