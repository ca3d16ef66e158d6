#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/columns/batch.h"
#include "runtime/error.h"
#include "runtime/resources.h"

namespace jaldi {

class Catalog;
class FunctionRegistry;
struct RunReport;
struct SessionHost;
struct UserFunction;
struct VertexProgress;

namespace proto {
class Dag;
class DagFile;
}  // namespace proto

/// Hears what statements do, one call at a time. on_rows, on_progress and on_warning may be called on other
/// threads.
class StatementListener {
 public:
  virtual ~StatementListener() = default;
  /// A script or a DAG begins, and from now on Session::cancel() reaches it.
  virtual void on_start() {}
  /// A statement of a script begins. The text is as it was written, but without secrets. A command, such as
  /// SET or dfs, yields lines of text at most.
  virtual void on_statement(std::string_view /*text*/, bool /*is_command*/) {}
  /// Comes before a query's schema: for each column, the table under whose name Hive shows it, or "".
  virtual void on_column_tables(std::span<const std::string> /*tables*/) {}
  /// Comes before the rows of a statement that yields a result.
  virtual void on_schema(const Schema& /*schema*/) {}
  virtual void on_rows(const Batch& /*rows*/) {}
  /// Whether DESCRIBE is to line its columns up with spaces, as for Hive's command line.
  [[nodiscard]] virtual bool wants_padded_text() const { return false; }

  /// How often to call on_progress; never, by default. It is asked before each DAG, as is the next.
  [[nodiscard]] virtual std::optional<std::chrono::milliseconds> progress_interval() const { return {}; }
  /// Whether reports are to hold each thread's time slices.
  [[nodiscard]] virtual bool wants_time_slices() const { return false; }
  virtual void on_dag_start(const proto::Dag& /*dag*/) {}
  /// A DAG has been running for `elapsed`. If this throws, the run ends with that error.
  virtual void on_progress(std::span<const VertexProgress> /*vertices*/,
                           std::chrono::nanoseconds /*elapsed*/) {}
  /// A DAG has succeeded and is committed.
  virtual void on_dag_end(const proto::Dag& /*dag*/, const RunReport& /*report*/) {}

  /// The text begins with its place, as an error's does, unless it is a line from a script's standard error.
  virtual void on_warning(const std::string& /*text*/) {}
  /// A statement of a script has succeeded.
  virtual void on_end(std::chrono::duration<double> /*elapsed*/) {}
  /// A statement of a script has failed, and error.what() is the whole message as render_error gives it.
  /// If this returns, the script goes on with its next statement.
  virtual void on_error(const Error& error) { throw error; }

  /// These two serve SOURCE and "!program", which by default are refused.
  virtual std::string read_script(const std::string& path);
  virtual void run_program(const std::vector<std::string>& words);
};

enum class ScriptEnd { kFinished, kQuit, kCancelled };

/// The name, perhaps with dots, that `text` ends in.
std::string_view word_to_complete(std::string_view text);

/// One user's settings, variables and current database. Calls come one at a time, unless they say otherwise.
/// Nothing is opened or created on disk until a statement needs it.
class Session {
 public:
  explicit Session(Settings settings);
  Session(Settings settings, const FunctionRegistry& functions,
          std::shared_ptr<FileSystem> files = make_local_file_system());
  /// That of a server's client.
  Session(SessionHost& host, const std::string& user);
  ~Session();

  /// Throws kInvalid if the value does not suit the setting.
  void set(std::string_view name, std::string_view value);
  /// Back to its default.
  void unset(std::string_view name);
  /// As SET hivevar:name=value.
  void set_variable(std::string name, std::string value);
  /// `text` with its ${variables} replaced.
  [[nodiscard]] std::string substitute(std::string_view text) const;
  /// As USE.
  void use_database(std::string_view name);

  /// Takes the place of any function that was added under its name.
  void add_function(UserFunction function);
  /// Makes a temporary table of these rows in the current database, in place of any temporary one of that
  /// name.
  void add_rows_as_table(const std::string& name, Schema schema, std::vector<Batch> batches);
  /// Drops such a table and frees its rows. Throws kUnknownName.
  void remove_rows_table(const std::string& name);

  ScriptEnd run_script(const SourceText& script, StatementListener& listener);

  /// Runs all statements but the last, and gives the last one's bound DAG with the settings that it needs.
  /// That statement's failure is thrown, already rendered.
  proto::DagFile plan_script(const SourceText& script, StatementListener& listener);

  /// Runs a bound DAG under its own settings and then records its commits. A failure is thrown as it is, and
  /// neither on_end nor on_error is called.
  RunReport run_dag(const proto::DagFile& dag, StatementListener& listener);

  /// Ends the running script or DAG with kCancelled. Thread-safe, but not safe in a signal handler.
  void cancel();
  /// Thread-safe. If this is false after cancel(), the process may exit at once and leaves nothing half done.
  /// That helps during planning, which notices cancel() only when it is over.
  [[nodiscard]] bool is_changing_data() const;
  /// Thread-safe. The DAG that is running, or else the last one of the latest script or run.
  [[nodiscard]] std::vector<VertexProgress> progress() const;

  /// The keywords, functions, settings, databases, tables and columns that could stand in place of the word
  /// that ends at `cursor`, in order. Each begins with that word.
  [[nodiscard]] std::vector<std::string> completions(std::string_view statement, std::size_t cursor);

  [[nodiscard]] const std::string& database() const;
  [[nodiscard]] const Settings& settings() const;
  /// These two are valid until the next statement.
  [[nodiscard]] const Resources& resources();
  [[nodiscard]] Catalog& catalog();
  [[nodiscard]] const FunctionRegistry& functions() const;

 private:
  std::unique_ptr<class SessionState> state_;
};

}  // namespace jaldi
