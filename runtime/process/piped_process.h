#pragma once

#include <chrono>
#include <string_view>

#include "runtime/process/spawn.h"

namespace jaldi {

/// A program whose three streams are pipes. No call waits longer than it is told to. Not thread-safe.
class PipedProcess {
 public:
  /// Runs it in `folder`, or in the current one if that is empty. A program that is missing ends with the
  /// status 127, and says so in `errors`.
  PipedProcess(ProcessStart start, const std::string& folder);
  PipedProcess(const PipedProcess&) = delete;
  /// Kills it, and all that it has started.
  ~PipedProcess();

  /// Queues bytes for its standard input.
  void send(std::string_view bytes);
  [[nodiscard]] bool has_unsent() const { return sent_ < input_.size(); }
  /// Its input ends after what is queued.
  void end_input() { is_input_complete_ = true; }

  /// Sends and receives what the pipes have room for or hold. If that is nothing, it first waits for
  /// `patience`.
  void exchange(std::chrono::milliseconds patience);
  /// As shells give it, once the program has ended and all that it printed has been received.
  [[nodiscard]] const std::optional<int>& exit_status() const { return exit_status_; }

  /// What has been received. The caller removes what it has used.
  std::string output;
  std::string errors;

 private:
  class Pipe {
   public:
    enum End { kRead, kWrite };
    /// `own` never blocks.
    explicit Pipe(End own);
    Pipe(const Pipe&) = delete;
    ~Pipe();

    /// Negative once it is closed.
    [[nodiscard]] int descriptor(End end) const { return ends_[end]; }
    void close(End end);
    /// Returns how many bytes it appended.
    std::size_t read_into(std::string& text);

   private:
    std::array<int, 2> ends_{-1, -1};
  };

  /// These two return how many bytes they moved.
  std::size_t move_bytes();
  std::size_t write_input();
  [[nodiscard]] std::optional<int> peek_status() const;

  Pipe input_pipe_{Pipe::kWrite};
  Pipe output_pipe_{Pipe::kRead};
  Pipe error_pipe_{Pipe::kRead};
  pid_t child_ = 0;
  std::string input_;
  std::size_t sent_ = 0;
  std::size_t last_moved_ = 0;
  bool is_input_complete_ = false;
  std::optional<int> exit_status_;
};

}  // namespace jaldi
