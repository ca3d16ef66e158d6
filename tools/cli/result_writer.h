#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/columns/batch.h"

namespace jaldi {

/// How the rows of a result are printed.
struct ResultStyle {
  enum class Layout { kHive, kTable, kVertical, kSeparated, kJsonLines, kJsonDocument };

  Layout layout = Layout::kHive;
  /// These two are for kSeparated. A value that would read as NULL is quoted.
  char separator = ',';
  std::string null_text;
  bool has_header = true;
  /// Whether columns are named as Hive names them, with their table.
  bool names_tables = true;
  /// For kHive: line ends in values are spelled \n and \r.
  bool escapes_line_ends = false;
};

/// Turns one result into text. Each call appends to `out`.
class ResultWriter {
 public:
  virtual ~ResultWriter() = default;
  virtual void begin(std::string& /*out*/) {}
  virtual void write(const Batch& rows, std::string& out) = 0;
  virtual void end(std::string& /*out*/) {}
};

std::unique_ptr<ResultWriter> make_result_writer(const ResultStyle& style, std::vector<std::string> names);

}  // namespace jaldi
