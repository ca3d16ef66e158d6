#include "planner/session/dag_commit.h"

#include <algorithm>

#include "operators/pipeline/stage.h"
#include "planner/catalog/location.h"
#include "planner/session/ddl/table_folders.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"
#include "planner/session/transaction.h"
#include "planner/sql/parser.h"
#include "runtime/io/scratch_folder.h"

namespace jaldi {
namespace {

std::vector<const proto::Write*> write_steps(const proto::DagFile& dag) {
  std::vector<const proto::Write*> writes;
  for (const auto& vertex : dag.vertex()) {
    for (const proto::Step& step : vertex.step()) {
      if (step.has_write()) writes.push_back(&step.write());
    }
  }
  return writes;
}

/// A journal is read by processes in other folders.
std::optional<proto::DagFile> with_absolute_writes(const proto::DagFile& dag) {
  const auto is_absolute = [](const proto::Write* write) {
    return write->path() == absolute_location(write->path());
  };
  if (std::ranges::all_of(write_steps(dag), is_absolute)) return std::nullopt;
  proto::DagFile copy = dag;
  for (auto& vertex : *copy.mutable_vertex()) {
    for (proto::Step& step : *vertex.mutable_step()) {
      if (step.has_write()) step.mutable_write()->set_path(absolute_location(step.write().path()));
    }
  }
  return copy;
}

}  // namespace

bool writes_files(const proto::DagFile& dag) { return !write_steps(dag).empty(); }

DagCommit::DagCommit(const proto::DagFile& dag, SessionState& session)
    : given_(dag), session_(session), rewritten_(with_absolute_writes(dag)) {
  for (const auto& commit : dag.commit()) tables_.push_back(prepare(commit));
  prepare_writes();
}

void DagCommit::connect(PipelineHost& host) {
  if (!writes_files(given_)) return;
  host.file_changes = &session_.transaction().files();
  host.place_partition = std::bind_front(&DagCommit::place_partition, this);
}

void DagCommit::finish() {
  for (const TableWrite& write : tables_) {
    if (!write.is_new) session_.catalog().outdate_statistics(write.table, write.known_partitions);
  }
  const auto needs_record = [](const TableWrite& write) {
    return write.is_new || !write.new_partitions.empty() || !write.changed_partitions.empty() ||
           write.table.files_predate_bucketing;
  };
  if (std::ranges::any_of(tables_, needs_record)) {
    session_.transaction().commit([&] {
      for (const TableWrite& write : tables_) record(write);
    });
  } else if (writes_files(given_)) {
    session_.transaction().commit();
  }
}

DagCommit::TableWrite DagCommit::prepare(const proto::DagFile::TableCommit& commit) {
  try {
    if (!commit.create().empty()) return prepare_new_table(commit);
    Table table = require_table(session_.catalog(), {commit.database(), commit.table()}, session_.database);
    session_.transaction().lock_to_write(table.location);
    return {std::move(table)};
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    // Its span points into text that the user never saw.
    throw Error(error.code(), "cannot write table '" + commit.table() + "': " + error.what(), {},
                error.hint());
  }
}

DagCommit::TableWrite DagCommit::prepare_new_table(const proto::DagFile::TableCommit& commit) {
  ast::Statement statement = parse_statement(commit.create());
  auto* create = std::get_if<ast::CreateTable>(&statement.node);
  if (!create || create->query) throw Error(ErrorCode::kInvalid, "expected CREATE TABLE without a query");
  create->name = {commit.database(), commit.table()};
  Table table = define_table(*create, session_);
  session_.transaction().lock_to_alter(table.location);
  check_new_table(table, std::nullopt, session_);
  FileSystem& files = session_.files();
  if (files.status(table.location) && !list_data_files(files, table.location).empty()) {
    throw Error(ErrorCode::kInvalid, "its folder '" + table.location + "' already holds files");
  }
  return {std::move(table), true};
}

void DagCommit::prepare_writes() {
  StatementTransaction& transaction = session_.transaction();
  for (const proto::Write* write : write_steps(dag())) {
    const std::string folder = child_location(write->path(), write->static_partition());
    // Rows that another statement added between this one's read and its commit would be lost.
    if (write->overwrite() && transaction.reads(folder)) transaction.lock_to_alter(folder);
    transaction.lock_to_write(write->path());
    guard_overwrite(*write, folder);
    if (TableWrite* own = table_of(*write); own && write->overwrite()) own->is_overwritten = true;
  }
}

DagCommit::TableWrite* DagCommit::table_of(const proto::Write& step) {
  auto found =
      std::ranges::find(tables_, step.table(), [](const auto& write) { return write.table.full_name(); });
  if (found == tables_.end() || found->table.location != step.path()) {
    found = std::ranges::find(tables_, step.path(), [](const auto& write) { return write.table.location; });
  }
  return found == tables_.end() ? nullptr : &*found;
}

void DagCommit::guard_overwrite(const proto::Write& step, const std::string& folder) {
  if (!step.overwrite()) return;
  if (!guard_) {
    guard_.emplace(session_.files(), session_.warehouse(), session_.catalog().data_folders());
    guard_->protect("the scratch folder", absolute_location(scratch_directory(session_.settings)));
  }
  DataGuard others = *guard_;
  if (const TableWrite* own = table_of(step)) others.release(own->table);
  others.check("overwrite", folder);
}

std::string DagCommit::place_partition(const proto::Write& step, const std::string& name) {
  std::string usual = child_location(step.path(), name);
  TableWrite* write = table_of(step);
  if (write == nullptr) return usual;
  const std::optional<PartitionRecord> known =
      write->is_new ? std::nullopt : session_.catalog().find_partition(write->table, name);
  known ? write->known_partitions.push_back(name) : write->new_partitions.push_back({name, usual});
  if (known && known->layout) {
    // Only a write that names its one partition is planned in that partition's format.
    const bool follows_it = step.partition_columns() == 0 && step.format().name() == known->layout->format;
    if (!step.overwrite() && !follows_it) check_reads_as_table(*known, write->table);
    write->changed_partitions.push_back(after_write(*known, write->table, step.overwrite()));
  }
  if (!known || known->location == usual) return usual;
  guard_overwrite(step, known->location);
  return known->location;
}

void DagCommit::record(const TableWrite& write) {
  if (write.is_new) add_table(write.table, session_);
  if (!write.new_partitions.empty()) session_.catalog().add_partitions(write.table, write.new_partitions);
  if (!write.changed_partitions.empty())
    session_.catalog().alter_partitions(write.table, write.changed_partitions);
  if (write.is_overwritten) record_overwrite(write.table, session_.catalog());
}

}  // namespace jaldi
