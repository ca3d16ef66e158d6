#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "runtime/error.h"
#include "tools/cli/interrupts.h"

namespace jaldi {

/// A file, pipe or terminal, unbuffered. A wait for it ends with kCancelled when a signal comes; other
/// failures throw kIo.
class Stream {
 public:
  /// Borrows the descriptor. The name is for messages.
  Stream(int descriptor, std::string name, Interrupts& interrupts)
      : descriptor_(descriptor), name_(std::move(name)), interrupts_(interrupts) {}
  Stream(Stream&& other) noexcept;
  ~Stream();

  static Stream open(const std::string& path, Interrupts& interrupts);
  /// Replaces a file of that name.
  static Stream create(const std::string& path, Interrupts& interrupts);
  /// A nameless file, which holds `content` and is about to read it.
  static Stream in_memory(std::string_view content, Interrupts& interrupts);

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Appends what has arrived, such as a line from a terminal. Returns false at the end.
  bool read_some(std::string& text);
  std::string read_all();
  void rewind();

  /// If nobody reads the pipe any more, that counts as the signal SIGPIPE.
  void write(std::string_view text);
  /// For messages: it still writes after a signal, unless it would have to wait, and it never fails.
  void try_write(std::string_view text);

 private:
  static Stream adopt(ssize_t descriptor, const std::string& name, std::string_view action,
                      Interrupts& interrupts);
  /// Takes what it wrote off `text`. Returns false, with errno set, on failure.
  bool write_some(std::string_view& text);

  int descriptor_;
  bool is_owner_ = false;
  std::string name_;
  Interrupts& interrupts_;
};

/// "NAME: cannot ACTION: " and what errno says.
Error system_failure(const std::string& name, std::string_view action);

}  // namespace jaldi
