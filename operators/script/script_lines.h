#pragma once

#include "operators/formats/format.h"

// Rows as the lines that a script reads and prints.

namespace jaldi {

namespace proto {
class Script;
}
class Settings;

struct ScriptFormat {
  /// These two throw if the step's format has no lines, or cannot hold the columns.
  static ScriptFormat of_input(const proto::Script& step, const Schema& input, const Settings& settings);
  static ScriptFormat of_output(const proto::Script& step, const Settings& settings);

  const Format* format = nullptr;
  FormatProperties properties;
  Schema schema;
  /// The columns that are sent as JSON. They are strings in `schema`.
  std::vector<std::size_t> json_columns;
  /// Whether a backslash stands before tabs, line ends and backslashes in values.
  bool is_escaped = false;
};

class LineEncoder {
 public:
  explicit LineEncoder(const ScriptFormat& format);
  LineEncoder(const LineEncoder&) = delete;

  /// Valid until the next call.
  std::string_view encode(Batch rows);

 private:
  const ScriptFormat& format_;
  std::string text_;
  std::unique_ptr<FormatWriter> writer_;
};

class LineDecoder {
 public:
  /// `lines` are whole, and `source` names them in errors.
  LineDecoder(const ScriptFormat& format, std::string_view lines, std::string source);

  /// No rows at the end.
  Batch next(std::size_t max_rows);

 private:
  std::vector<std::size_t> columns_;
  std::unique_ptr<FormatFile> file_;
  std::unique_ptr<SplitReader> reader_;
  std::size_t next_split_ = 0;
};

}  // namespace jaldi
