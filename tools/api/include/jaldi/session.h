#pragma once

#include "jaldi/dag.h"
#include "jaldi/function.h"
#include "jaldi/result.h"

namespace jaldi::api {

/// Settings, variables, a current database, and the threads and memory that runs use. It does one thing at a
/// time: while a Run of it has been neither read to its end nor cancelled, all but cancel() throw kInvalid.
/// Sessions share nothing, so use one for each thread, and another inside your own steps. A Run may outlive
/// its session.
class JALDI_API Session {
 public:
  class State;

  /// Settings as in {{"jaldi.threads", "4"}, {"hive.metastore.warehouse.dir", "/data"}}. Nothing is opened or
  /// created on disk until a statement needs it.
  explicit Session(const Properties& settings = {});
  Session(Session&&) noexcept = default;
  Session& operator=(Session&&) noexcept = default;
  ~Session() = default;

  void set(const std::string& name, const std::string& value);
  /// For ${name} in scripts and DAG files.
  void set_variable(const std::string& name, const std::string& value);

  /// Runs HiveQL statements up to the first that fails, and gives the rows of the last.
  Result sql(std::string script) { return start_sql(std::move(script)).wait(); }
  /// Messages name the script by `name`, such as its file's.
  Run start_sql(std::string script, std::string name = {});
  /// With a value for each question mark. A value stays a value, whatever its text holds.
  Result sql(const std::string& script, const Parameters& values) {
    return start_for_each(script, {values}).wait();
  }
  /// Runs it once for each list of values. An INSERT INTO ... VALUES (?, ...) inserts all its rows at once.
  Run start_for_each(const std::string& script, const std::vector<Parameters>& rows);

  Result run(const Dag& dag) { return start(dag).wait(); }
  /// A DAG that is refused throws here, before anything runs.
  Run start(const Dag& dag);
  /// Cancels whatever is running. Any thread may call it.
  void cancel();
  /// Returns once nothing is running, without taking any rows.
  void wait_until_free();

  /// Throws what start() would. Gives the columns of the DAG's result.
  std::vector<Column> check(const Dag& dag);
  /// In Graphviz's language.
  [[nodiscard]] std::string dot(const Dag& dag);
  /// The same for one query, INSERT or CREATE TABLE AS, which is not run.
  [[nodiscard]] std::string statement_dot(const std::string& statement);
  /// As a DAG file. Throws kUnsupported if the DAG holds C++ code that is not registered by name.
  [[nodiscard]] std::string dag_file(const Dag& dag);

  /// These two read and check a DAG file, from disk or from its content.
  [[nodiscard]] Dag load(const std::string& path);
  [[nodiscard]] Dag parse(std::string_view content);

  /// Takes the place of any that was registered under its name.
  void register_function(const Function& function);
  /// Takes over a stream of struct arrays, and copies its rows into a temporary table that cannot be changed.
  void register_table(const std::string& name, ArrowArrayStream* stream);
  void unregister_table(const std::string& name);

  /// Lets a DAG file use one step of your own as `custom { name: "..." }`.
  void register_processor(const std::string& name, const Steps& step);
  /// `make` gets the `payload` from the file. It is called whenever the DAG is checked or run.
  void register_processor_factory(const std::string& name,
                                  std::function<Steps(const std::string& payload)> make);
  /// Lets an edge of a DAG file have `partitioner { name: "..." }`.
  void register_partitioner(const std::string& name, const Partitioner& partitioner);
  void register_partitioner_factory(const std::string& name,
                                    std::function<Partitioner(const std::string& payload)> make);

 private:
  std::shared_ptr<State> state_;
};

}  // namespace jaldi::api
