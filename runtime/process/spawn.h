#pragma once

#include <sys/types.h>

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace jaldi {

struct ProcessStart {
  /// A program from the PATH, and its arguments. No shell reads them.
  std::vector<std::string> words;
  /// This process's own, if left out.
  std::optional<std::map<std::string, std::string>> environment;
  /// Whether it leads a new process group, through which all that it starts can be ended.
  bool has_own_group = false;
};

/// `streams` become its standard input, output and error. Throws kFile if it cannot be run.
pid_t spawn_process(ProcessStart start, const std::array<int, 3>& streams);

/// The status by which shells report that a signal ended a command.
constexpr int exit_status_of(int signal) { return 128 + signal; }

}  // namespace jaldi
