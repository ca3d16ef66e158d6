#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/columns/batch.h"
#include "runtime/error.h"
#include "runtime/resources.h"

namespace jaldi {

class FunctionRegistry;
struct RunReport;

namespace proto {
class DagFile;
}

/// Hears what statements do, one call at a time. on_rows may be called on a pool thread.
class StatementListener {
 public:
  virtual ~StatementListener() = default;
  /// Comes before the rows of a statement that yields a result.
  virtual void on_schema(const Schema& /*schema*/) {}
  virtual void on_rows(const Batch& /*rows*/) {}
  /// The text begins with its place, as an error's does.
  virtual void on_warning(const std::string& /*text*/) {}
  /// A statement of a script has succeeded.
  virtual void on_end(std::chrono::duration<double> /*elapsed*/) {}
  /// A statement of a script has failed, and error.what() is the whole message as render_error gives it.
  /// If this returns, the script goes on with its next statement.
  virtual void on_error(const Error& error) { throw error; }
};

/// One user's settings, variables and current database. Only cancel() may be called while another call runs.
/// Nothing is opened or created on disk until a statement needs it.
class Session {
 public:
  explicit Session(Settings settings);
  /// `functions` must outlive it.
  Session(Settings settings, const FunctionRegistry& functions);
  ~Session();

  /// As SET hivevar:name=value.
  void set_variable(std::string name, std::string value);
  /// `text` with its ${variables} replaced.
  [[nodiscard]] std::string substitute(std::string_view text) const;
  /// As USE.
  void use_database(std::string_view name);

  void run_script(const SourceText& script, StatementListener& listener);

  /// Runs all statements but the last, and gives the last one's bound DAG with the settings that it needs.
  /// That statement's failure is thrown, already rendered.
  proto::DagFile plan_script(const SourceText& script, StatementListener& listener);

  /// Runs a bound DAG under its own settings and then records its commits. Calls only on_schema and on_rows;
  /// a failure is thrown as it is.
  RunReport run_dag(const proto::DagFile& dag, StatementListener& listener);

  /// Ends the running script or DAG with kCancelled. Thread-safe, but not safe in a signal handler.
  void cancel();

  [[nodiscard]] const Settings& settings() const;
  /// Valid until the next statement.
  [[nodiscard]] const Resources& resources();
  [[nodiscard]] const FunctionRegistry& functions() const;

 private:
  std::unique_ptr<class SessionState> state_;
};

}  // namespace jaldi
