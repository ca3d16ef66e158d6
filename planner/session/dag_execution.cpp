#include "planner/session/dag_execution.h"
#include "operators/scan/layout_error.h"

#include <sys/stat.h>
#include <unistd.h>

#include "engine/dag_run.h"
#include "operators/pipeline/pipeline.h"
#include "planner/catalog/location.h"
#include "planner/dag_file/dag_file.h"
#include "planner/session/dag_commit.h"
#include "planner/session/run_observer.h"
#include "planner/session/statements.h"
#include "planner/session/transaction.h"
#include "runtime/hive_settings.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

bool belongs_to_machine(std::string_view setting) {
  return setting == settings::kThreads.name || setting == settings::kMemoryLimit.name ||
         setting == settings::kScratchDirectory.name || setting == settings::kSharedScratchDirectory.name ||
         setting == settings::kLocationMap.name || setting.starts_with("fs.");
}

/// All that a DAG's scans read. A plan that is run by itself has been through no binder to lock that.
void lock_scans(const proto::DagFile& dag, StatementTransaction& transaction) {
  for (const auto& vertex : dag.vertex()) {
    for (const proto::Step& step : vertex.step()) {
      std::optional<std::string> folder;
      for (const auto& location : step.scan().location()) {
        const std::string path = absolute_location(location.path());
        if (!folder) folder = path;
        while (!folder->empty() && !is_within(path, *folder)) folder = std::string(parent_location(*folder));
      }
      if (folder) transaction.lock_to_read(*folder);
    }
  }
}

/// Where a DAG that names no table keeps its locks and journal, so that it need not make a warehouse.
std::string home_without_warehouse(SessionState& session) {
  const std::string folder = scratch_directory(session.settings) + "/jaldi-" + std::to_string(geteuid());
  session.files().make_directories(scratch_directory(session.settings));
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  // A journal tells whoever finds it to move files.
  if (lstat(folder.c_str(), &status) != 0 || status.st_uid != geteuid() || (status.st_mode & S_IRWXO) != 0) {
    throw Error(ErrorCode::kFile, "cannot make '" + folder + "' a folder of this user's alone", {},
                "set " + std::string(settings::kScratchDirectory.name) + " to another folder");
  }
  return absolute_location(folder);
}

/// Puts a session's settings back when it ends.
class SettingsRestorer {
 public:
  explicit SettingsRestorer(Settings& settings) : settings_(settings), saved_(settings) {}
  SettingsRestorer(const SettingsRestorer&) = delete;
  ~SettingsRestorer() { settings_ = std::move(saved_); }

 private:
  Settings& settings_;
  Settings saved_;
};

}  // namespace

RunReport execute_dag(const proto::DagFile& dag, SessionState& session, StatementListener& listener,
                      std::span<const std::string> column_names) {
  for (const auto& vertex : dag.vertex()) {
    if (std::ranges::any_of(vertex.step(), &proto::Step::has_script)) session.check_programs_allowed();
  }
  DagCommit commit(dag, session);
  const Resources& resources = session.resources();
  LoweredDag lowered = lower_dag_file(commit.dag(), session.functions, resources);
  RunObserver observer(listener);
  PipelineHost host{session.functions, [&](const Batch& rows) { observer.pass_rows(rows); }};
  host.on_script_message = [&](const std::string& line) { observer.pass_message(line); };
  host.dag = &lowered.dag;
  commit.connect(host);
  Registry registry;
  register_pipeline(registry, host);
  DagRun run(lowered.dag, registry, resources);

  session.transaction().pass_point_of_no_return();
  for (std::size_t i = 0; i < column_names.size(); ++i) lowered.result.at(i).name = column_names[i];
  if (!lowered.result.empty() && !session.has_sent_schema) listener.on_schema(lowered.result);
  listener.on_dag_start(lowered.dag);
  const Cancellation::Watch watch(session.cancellation, &run);
  RunReport report = observer.run(run, [&] { commit.finish(); });
  listener.on_dag_end(lowered.dag, report);
  return report;
}

RunReport execute_with_own_settings(const proto::DagFile& dag, SessionState& session,
                                    StatementListener& listener) {
  // Before the file's own settings, which must not load code.
  session.additions.follow_settings();
  const SettingsRestorer restorer(session.settings);
  session.has_sent_schema = false;
  for (const auto& [name, value] : dag.setting()) {
    if (const auto warning = setting_warning(name, value))
      listener.on_warning("warning: " + render_error(*warning, {}));
    if (name == settings::kPrograms.name) continue;
    if (!belongs_to_machine(name) || !session.settings.is_set(name)) session.settings.set(name, value);
  }
  const bool needs_other_home =
      dag.commit().empty() && writes_files(dag) && !session.files().status(session.warehouse());
  RunReport report;
  const auto run = [&] {
    lock_scans(dag, session.transaction());
    report = execute_dag(dag, session, listener);
  };
  StatementTransaction::run(session, listener, run, needs_other_home ? home_without_warehouse(session) : "");
  return report;
}

void with_layout_fallback(SessionState& session, const std::function<void()>& work) {
  session.has_sent_schema = false;
  try {
    return work();
  } catch (const LayoutError& error) {
    session.warn(
        Error(ErrorCode::kData, error.what() + std::string("; running again without relying on buckets"), {},
              "correct the table's CLUSTERED BY, SORTED BY or bucketing_version, or rewrite its files"));
  }
  const SettingsRestorer restorer(session.settings);
  session.settings.set(settings::kTrustBuckets.name, "false");
  session.has_sent_schema = true;
  work();
}

void record_settings(const SessionState& session, proto::DagFile& dag) {
  auto& recorded = *dag.mutable_setting();
  for (const auto& [name, value] : session.settings.overrides()) {
    // Keys of the user's own are left out, since they may hold passwords and a run never reads them.
    if (find_setting(name) && !is_secret(name) && name != settings::kWarehouse.name) recorded[name] = value;
  }
  if (!dag.commit().empty()) recorded[std::string(settings::kWarehouse.name)] = session.warehouse();
}

}  // namespace jaldi
