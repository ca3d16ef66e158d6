#pragma once

#include "planner/session/session.h"
#include "planner/session/session_state.h"

namespace jaldi {

/// Runs a script's statements and commands, and tells the listener of each. Errors and warnings are rendered
/// with their place in the script as it was written. All that it is given must outlive it.
class ScriptRunner {
 public:
  ScriptRunner(const SourceText& script, SessionState& session, StatementListener& listener);

  [[nodiscard]] const std::vector<Span>& statements() const { return statements_; }

  ScriptEnd run(std::span<const Span> statements);

  /// Hands one statement, with its variables replaced, to `work`, unless it is then empty.
  /// Throws any failure as a rendered Error.
  void with_text(Span statement, const std::function<void(const std::string&)>& work);

 private:
  struct SourcedFile {
    std::string name;
    std::string text;
  };
  struct Outcome {
    bool quits = false;
    std::optional<SourcedFile> source;
  };

  Outcome run_statement(Span statement);
  ScriptEnd run_sourced(const SourcedFile& file, Span statement);
  [[nodiscard]] Error rendered(const Error& error, Span span) const;

  const SourceText& script_;
  SessionState& session_;
  StatementListener& listener_;
  std::vector<Span> statements_;
  /// The script without its secrets.
  std::string shown_;
  /// For each SOURCE that led here, from the inside out, a line that names its place.
  std::string callers_;
  std::size_t depth_ = 0;
};

}  // namespace jaldi
