#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "planner/dag_file/explain.h"
#include "runtime/settings.h"
#include "tools/cli/result_writer.h"
#include "tools/server/client_channel.h"

namespace jaldi {

/// What the command line asks for.
struct Options {
  enum class Command { kSql, kPlan, kRun, kDot, kServe };

  Command command = Command::kSql;
  /// Those that are given here, which override the site files.
  Settings settings;
  std::optional<std::string> warehouse;
  std::vector<std::pair<std::string, std::string>> variables;
  std::optional<std::string> database;
  bool silent = false;
  bool verbose = false;
  ResultStyle results;

  std::vector<std::string> init_files;
  std::optional<std::string> sql;
  /// The script, or the DAG file.
  std::optional<std::string> file;

  /// How to print a DAG that is not run, if at all.
  std::optional<PlanFormat> plan_format;
  bool check_only = false;
  std::optional<std::string> dot_output;
  std::optional<std::string> trace_output;

  ListenAddress address;
  std::string password_file;
};

/// The options; or the exit status, if help was printed or the arguments were refused.
/// Throws kInvalid for a setting's bad value.
std::variant<Options, int> parse_options(std::vector<std::string> arguments);

}  // namespace jaldi
