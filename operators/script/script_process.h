#pragma once

#include <mutex>

#include "operators/pipeline/stage.h"
#include "runtime/process/piped_process.h"

namespace jaldi {

/// Parted by spaces outside quotes, as Hive parts them: a quote also ends a word, and nothing is an escape.
std::vector<std::string> command_words(std::string_view command);

/// What the processes of one task start from. What it refers to outlives them.
struct ScriptLaunch {
  std::string command;
  /// Empty for the current one.
  std::string folder;
  /// Tells the statement's scripts apart.
  std::string id;
  TaskInfo task;
  const Resources& resources;
  const PipelineHost& host;
};

/// One process of a script, which starts when it is first sent something. Thread-safe.
class ScriptProcess {
 public:
  struct Progress {
    /// Whole lines that it has printed.
    std::string lines;
    bool has_unsent = false;
    /// Also if it never started. Then `lines` are the last.
    bool has_ended = false;
  };

  explicit ScriptProcess(const ScriptLaunch& launch) : launch_(launch), memory_(*launch.resources.memory) {}

  void send(std::string_view lines);
  void end_input();
  /// Waits for a moment at most. Throws kData if the script has failed.
  Progress advance();

 private:
  using Clock = std::chrono::steady_clock;

  std::string take_lines(bool has_ended);
  void pass_messages(bool has_ended);
  void pass_message(std::string_view line);
  void check_end(int status) const;

  const ScriptLaunch& launch_;
  std::mutex mutex_;
  std::optional<PipedProcess> process_;
  Reservation memory_;
  /// How much of the output has been searched for line ends, and where the last of those ends.
  std::size_t searched_ = 0;
  std::size_t whole_lines_ = 0;
  Clock::time_point last_taken_;
  std::uint64_t message_bytes_ = 0;
  std::string last_message_;
};

}  // namespace jaldi
