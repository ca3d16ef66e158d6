#include "planner/session/dag_execution.h"

#include <algorithm>
#include <array>

#include "engine/dag_run.h"
#include "operators/pipeline/pipeline.h"
#include "planner/catalog/location.h"
#include "planner/dag_file/dag_file.h"
#include "planner/session/data_guard.h"
#include "planner/session/run_observer.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"
#include "planner/sql/parser.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

bool belongs_to_machine(std::string_view setting) {
  return setting == settings::kThreads.name || setting == settings::kMemoryLimit.name ||
         setting == settings::kScratchDirectory.name;
}

struct PendingCommit {
  Table table;
  /// Set if the table is new. It keeps a rival statement's files out of the folder.
  std::shared_ptr<void> claim;
};

PendingCommit table_to_create(const proto::DagFile::TableCommit& commit, SessionState& session) {
  ast::Statement statement = parse_statement(commit.create());
  auto* create = std::get_if<ast::CreateTable>(&statement.node);
  if (!create || create->query) throw Error(ErrorCode::kInvalid, "expected CREATE TABLE without a query");
  create->name = {commit.database(), commit.table()};
  Table table = define_table(*create, session);
  auto claim = session.catalog().try_claim_name(table);
  if (!claim) throw Error(ErrorCode::kInvalid, "another statement is creating it");
  check_new_table(table, std::nullopt, session);
  if (session.files().status(table.location) && !list_data_files(session.files(), table.location).empty()) {
    throw Error(ErrorCode::kInvalid, "its folder '" + table.location + "' already holds files");
  }
  return {std::move(table), std::move(claim)};
}

/// Whatever can be known to fail does so here, before any file is written.
PendingCommit prepare_commit(const proto::DagFile::TableCommit& commit, SessionState& session) {
  try {
    if (!commit.create().empty()) return table_to_create(commit, session);
    return {require_table(session.catalog(), {commit.database(), commit.table()}, session.database)};
  } catch (const Error& error) {
    // Its span points into text that the user never saw.
    throw Error(error.code(), "cannot write table '" + commit.table() + "': " + error.what(), {},
                error.hint());
  }
}

void guard_overwrites(const proto::DagFile& dag, std::span<const PendingCommit> commits,
                      SessionState& session) {
  std::optional<DataGuard> guard;
  for (const auto& vertex : dag.vertex()) {
    for (const proto::Step& step : vertex.step()) {
      if (!step.has_write() || !step.write().overwrite()) continue;
      if (!guard) {
        guard.emplace(session.warehouse(),
                      commits.empty() ? std::vector<DataFolder>() : session.catalog().data_folders());
        for (const PendingCommit& commit : commits) guard->release(commit.table);
      }
      guard->check("overwrite",
                   child_location(absolute_location(step.write().path()), step.write().static_partition()));
    }
  }
}

void record_commit(const PendingCommit& commit, std::span<const PartitionRecord> written,
                   SessionState& session) {
  const Table& table = commit.table;
  if (commit.claim) add_table(table, session);
  std::vector<PartitionRecord> own;
  std::ranges::copy_if(written, std::back_inserter(own), [&](const PartitionRecord& partition) {
    return partition.location == child_location(table.location, partition.name);
  });
  if (!own.empty()) session.catalog().add_partitions(table, own);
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
  std::vector<PendingCommit> commits;
  for (const auto& commit : dag.commit()) commits.push_back(prepare_commit(commit, session));
  guard_overwrites(dag, commits, session);

  const Resources& resources = session.resources();
  LoweredDag lowered = lower_dag_file(dag, session.functions, resources);
  std::vector<PartitionRecord> written;
  RunObserver observer(listener);
  const PipelineHost host{session.functions, [&](const Batch& rows) { observer.pass_rows(rows); },
                          [&](const std::string& path, const std::string& name) {
                            written.push_back({name, absolute_location(path)});
                          }};
  Registry registry;
  register_pipeline(registry, host);
  DagRun run(lowered.dag, registry, resources);

  for (std::size_t i = 0; i < column_names.size(); ++i) lowered.result.at(i).name = column_names[i];
  if (!lowered.result.empty()) listener.on_schema(lowered.result);
  const Cancellation::Watch watch(session.cancellation, &run);
  RunReport report = observer.run(run);
  for (const PendingCommit& commit : commits) record_commit(commit, written, session);
  listener.on_dag_end(lowered.dag, report);
  return report;
}

RunReport execute_with_own_settings(const proto::DagFile& dag, SessionState& session,
                                    StatementListener& listener) {
  const SettingsRestorer restorer(session.settings);
  for (const auto& [name, value] : dag.setting()) {
    if (const auto warning = unknown_setting_warning(name))
      listener.on_warning("warning: " + render_error(*warning, {}));
    if (!belongs_to_machine(name) || !session.settings.is_set(name)) session.settings.set(name, value);
  }
  return execute_dag(dag, session, listener);
}

void record_settings(const SessionState& session, proto::DagFile& dag) {
  auto& recorded = *dag.mutable_setting();
  for (const auto& [name, value] : session.settings.overrides()) {
    // Keys of the user's own are left out, since they may hold passwords and a run never reads them.
    if (find_setting(name) && name != settings::kWarehouse.name) recorded[name] = value;
  }
  if (!dag.commit().empty()) recorded[std::string(settings::kWarehouse.name)] = session.warehouse();
}

}  // namespace jaldi
