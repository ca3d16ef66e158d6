#pragma once

#include <string>
#include <string_view>

#include "planner/session/session.h"

namespace jaldi {

/// Prints rows to standard output as Hive does, and all else to standard error.
class Console final : public StatementListener {
 public:
  Console(const Session& session, bool silent) : session_(session), silent_(silent) {}

  void on_schema(const Schema& schema) override;
  void on_rows(const Batch& rows) override;
  void on_warning(const std::string& text) override;
  void on_end(std::chrono::duration<double> elapsed) override;

 private:
  const Session& session_;
  bool silent_;
  std::optional<std::size_t> rows_;
  std::string text_;
};

/// Throws kIo if standard output does not take it.
void print_output(std::string_view text);
void print_message(std::string_view line);

}  // namespace jaldi
