#pragma once

#include <functional>
#include <string_view>

#include "runtime/settings.h"

namespace jaldi {

enum class LogLevel { kDebug, kInfo, kWarn, kError };

/// The log that hive.root.logger asks for at the moment, on standard error or in a file.
class Log {
 public:
  /// The settings must outlive it. `print` takes a line for standard error.
  Log(const Settings& settings, std::function<void(std::string_view)> print)
      : settings_(settings), print_(std::move(print)) {}

  [[nodiscard]] bool wants(LogLevel level) const;
  /// A file that cannot be written costs one warning, and never a statement.
  void write(LogLevel level, std::string_view message);

 private:
  void append_to_file(const std::string& line);

  const Settings& settings_;
  std::function<void(std::string_view)> print_;
  bool has_warned_ = false;
};

}  // namespace jaldi
