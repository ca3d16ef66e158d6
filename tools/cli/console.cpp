#include "tools/cli/console.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "operators/expression/value_text.h"
#include "runtime/text.h"

namespace jaldi {

void Console::on_schema(const Schema& schema) {
  rows_ = 0;
  if (!session_.settings().get(settings::kPrintHeader)) return;
  std::vector<std::string> names;
  for (const Field& field : schema) names.push_back(field.name);
  print_output(join(names, "\t") + "\n");
}

void Console::on_rows(const Batch& rows) {
  rows_ = rows_.value_or(0) + rows.rows;
  text_.clear();
  append_display_rows(rows, text_);
  print_output(text_);
}

void Console::on_warning(const std::string& text) { print_message(text); }

void Console::on_end(std::chrono::duration<double> elapsed) {
  const std::string fetched = rows_ ? ", Fetched: " + std::to_string(*rows_) + " row(s)" : "";
  rows_.reset();
  if (!silent_) std::fprintf(stderr, "Time taken: %.3f seconds%s\n", elapsed.count(), fetched.c_str());
}

void print_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(ErrorCode::kIo, "cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void print_message(std::string_view line) {
  std::fwrite(line.data(), 1, line.size(), stderr);
  std::fputc('\n', stderr);
}

}  // namespace jaldi
