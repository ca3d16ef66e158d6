#pragma once

#include <map>
#include <mutex>

#include "engine/run_report.h"
#include "operators/functions/function_registry.h"
#include "planner/binder/binder.h"
#include "planner/session/additions.h"
#include "planner/sql/substitution.h"
#include "runtime/io/private_folder.h"
#include "runtime/resources.h"

namespace jaldi {

class ConfinedFileSystem;
class DagRun;
struct SessionHost;
class StatementTransaction;

/// Lets one thread watch and stop the work of another.
class Cancellation {
 public:
  void request();
  void reset();
  /// Throws kCancelled after a request.
  void check();
  [[nodiscard]] bool is_watching();
  /// Of the run that is being watched, or else of the last one since reset().
  [[nodiscard]] std::vector<VertexProgress> progress();

  /// Spans work that may change files or the metastore. While it lives, a request cancels the run, if there
  /// is one. After a request, making one throws kCancelled.
  class Watch {
   public:
    explicit Watch(Cancellation& cancellation, DagRun* run = nullptr);
    Watch(const Watch&) = delete;
    ~Watch();

   private:
    Cancellation& cancellation_;
  };

 private:
  std::mutex mutex_;
  bool requested_ = false;
  bool is_watching_ = false;
  DagRun* run_ = nullptr;
  std::vector<VertexProgress> last_progress_;
};

/// Local and absolute. Throws kUnsupported if the settings name another kind.
std::string warehouse_folder(const Settings& settings);

/// What statements read and change.
class SessionState {
 public:
  using Variables = std::map<std::string, std::string, std::less<>>;

  /// `files` serves the local paths.
  SessionState(Settings initial, const FunctionRegistry& known_functions, std::shared_ptr<FileSystem> files);
  /// That of a server's client.
  SessionState(SessionHost& shared, const std::string& user);

  /// These two follow the settings: each is made on first use, and again once it no longer fits them.
  Catalog& catalog();
  const Resources& resources();

  /// Gives `functions` the time, settings and database of a statement or DAG file that begins now.
  void renew_call_context() {
    functions.context = {.settings = settings, .database = database, .user = client_};
  }

  /// Made on first use.
  PrivateFolder& temporary_folder();
  [[nodiscard]] bool has_temporary_folder() const { return temporary_folder_.has_value(); }

  FileSystem& files() { return *files_; }
  /// These differ from it only for a server's client. The first also reaches journals, and the second all.
  FileSystem& journal_files() { return *journal_files_; }
  FileSystem& operators_files() { return *operators_files_; }
  [[nodiscard]] bool sees_environment() const;
  /// That of the statement in hand.
  StatementTransaction& transaction();
  BindContext bind_context();
  /// Throws kUnsupported if the settings forbid programs, or did when the session began.
  void check_programs_allowed() const;
  [[nodiscard]] std::string warehouse() const { return warehouse_folder(settings); }
  /// The value of ${name}.
  [[nodiscard]] std::optional<std::string> variable(std::string_view name) const;
  [[nodiscard]] SubstitutedText substituted(std::string_view text) const;

  /// Null unless this is a server's client.
  SessionHost* host = nullptr;
  FunctionRegistry functions;
  Additions additions{*this};
  /// What RESET goes back to.
  const Settings initial_settings;
  Settings settings;
  Variables hive_variables;
  Variables system_properties;
  /// The locations that ADD has named, in order.
  std::vector<std::string> added_files;
  std::vector<std::string> added_jars;
  std::vector<std::string> added_archives;
  /// The Java class of each.
  std::map<std::string, std::string> temporary_functions;
  Macros macros;
  /// The text of each, cut at its parameters.
  std::map<std::string, std::vector<std::string>> prepared_queries;
  std::string database{kDefaultDatabase};
  Cancellation cancellation;
  /// Reports a warning of the statement in hand.
  std::function<void(const Error&)> warn;
  /// The statement in hand is running a second time, and its listener knows its columns.
  bool has_sent_schema = false;

 private:
  friend class StatementTransaction;

  StatementTransaction* transaction_ = nullptr;
  bool has_recovered_ = false;
  std::string client_;
  std::shared_ptr<FileSystem> operators_files_;
  std::shared_ptr<FileSystem> journal_files_ = operators_files_;
  std::shared_ptr<FileSystem> files_ = operators_files_;
  std::vector<ConfinedFileSystem*> confinements_;
  std::optional<Resources> resources_;
  std::optional<Catalog> catalog_;
  std::string catalog_identity_;
  std::optional<PrivateFolder> temporary_folder_;
};

/// Takes `prefix` off `text` if it is there.
bool take_prefix(std::string_view& text, std::string_view prefix);

}  // namespace jaldi
