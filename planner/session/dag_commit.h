#pragma once

#include "planner/dag_file/dag_file.pb.h"
#include "planner/session/data_guard.h"
#include "planner/session/session_state.h"

namespace jaldi {

struct PipelineHost;

bool writes_files(const proto::DagFile& dag);

/// What a DAG's Write steps and table commits come to in the session's transaction.
class DagCommit {
 public:
  /// Takes the locks. Whatever can be known to fail does so here, before any file is written.
  DagCommit(const proto::DagFile& dag, SessionState& session);

  /// The DAG to run, whose writes have absolute paths.
  [[nodiscard]] const proto::DagFile& dag() const { return rewritten_ ? *rewritten_ : given_; }
  void connect(PipelineHost& host);
  /// Once the DAG's processors have prepared their commits.
  void finish();

 private:
  struct TableWrite {
    Table table;
    bool is_new = false;
    /// Those that the metastore does not yet have.
    std::vector<PartitionRecord> new_partitions;
    /// The names of the others that it writes.
    std::vector<std::string> known_partitions;
    /// Those whose layouts the write changes.
    std::vector<PartitionRecord> changed_partitions;
    bool is_overwritten = false;
  };

  TableWrite prepare(const proto::DagFile::TableCommit& commit);
  TableWrite prepare_new_table(const proto::DagFile::TableCommit& commit);
  void prepare_writes();
  TableWrite* table_of(const proto::Write& step);
  void guard_overwrite(const proto::Write& step, const std::string& folder);
  std::string place_partition(const proto::Write& step, const std::string& name);
  void record(const TableWrite& write);

  const proto::DagFile& given_;
  SessionState& session_;
  std::optional<proto::DagFile> rewritten_;
  std::vector<TableWrite> tables_;
  std::optional<DataGuard> guard_;
};

}  // namespace jaldi
