#include <algorithm>

#include "planner/catalog/location.h"
#include "planner/session/ddl/lookup.h"
#include "planner/session/ddl/table_folders.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"
#include "planner/session/transaction.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

bool is_at_its_name(const PartitionRecord& partition, const Table& table) {
  return partition.location == child_location(table.location, partition.name);
}

Error partition_exists(const std::string& name, Span span) {
  return {ErrorCode::kInvalid, "partition '" + name + "' already exists", span};
}

/// As Hive does, so that "year=2024" goes with its last month.
void remove_empty_parents(std::span<const PartitionRecord> partitions, const Table& table,
                          FileSystem& files) {
  std::set<std::string_view, std::greater<>> parents;
  for (const PartitionRecord& partition : partitions) {
    if (!is_at_its_name(partition, table)) continue;
    for (auto name = parent_location(partition.name); !name.empty(); name = parent_location(name))
      parents.insert(name);
  }
  for (const std::string_view name : parents) files.remove_if_empty(child_location(table.location, name));
}

}  // namespace

void execute(const ast::AddPartitions& add, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table(session.catalog(), add.table, session.database);
  check_partitioned(table, add.table.span);
  table.view_text ? lock_to_alter(table, session) : session.transaction().lock_to_write(table.location);
  std::vector<PartitionRecord> added;
  for (const auto& [spec, location] : add.partitions) {
    if (location) check_has_files(table, "give a LOCATION to a partition of", location->span);
    const std::string name = full_partition_name(spec, table, session);
    const std::string usual = table.view_text ? "" : child_location(table.location, name);
    if (!session.catalog().find_partition(table, name)) {
      added.push_back({name, location ? bind_partition_location(*location, table, session.settings) : usual});
    } else if (!add.if_not_exists) {
      throw partition_exists(name, spec.span);
    }
  }
  for (const PartitionRecord& partition : added) {
    if (!table.view_text && !session.files().status(partition.location))
      session.transaction().files().make_folder(partition.location);
  }
  session.transaction().commit([&] { session.catalog().add_partitions(table, added); });
}

void execute(const ast::DropPartitions& drop, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table_to_alter(drop.table, session);
  const bool may_be_missing = drop.if_exists || session.settings.get(settings::kDropIgnoresMissing);
  std::vector<PartitionRecord> dropped;
  for (const ast::PartitionSpec& spec : drop.partitions) {
    const auto find = may_be_missing ? matching_partitions : require_partitions;
    std::ranges::move(find(spec, table, session), std::back_inserter(dropped));
  }
  const bool removes_files = !table.external && !table.view_text;
  if (removes_files) {
    claim_folders(table, dropped, "delete", session);
    for (const PartitionRecord& partition : dropped) session.transaction().files().remove(partition.location);
  }
  session.transaction().commit([&] { session.catalog().drop_partitions(table, dropped); });
  if (removes_files) remove_empty_parents(dropped, table, session.files());
}

void execute(const ast::RenamePartition& rename, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table_to_alter(rename.table, session);
  check_has_files(table, "rename a partition of", rename.table.span);
  const PartitionRecord before = require_partition(rename.partition, table, session);
  PartitionRecord after = before;
  after.name = full_partition_name(rename.to, table, session);
  if (session.catalog().find_partition(table, after.name)) throw partition_exists(after.name, rename.to.span);
  const bool moves = !table.external && is_at_its_name(before, table);
  if (moves) {
    after.location = child_location(table.location, after.name);
    claim_folders(table, {{before, after}}, "move", session);
    move_into_place(before.location, after.location, session);
  }
  session.transaction().commit([&] {
    session.catalog().drop_partitions(table, {&before, 1});
    session.catalog().add_partitions(table, {&after, 1});
  });
  if (moves) remove_empty_parents({&before, 1}, table, session.files());
}

void execute(const ast::ExchangePartitions& exchange, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table_to_alter(exchange.table, session);
  const Table source = require_table_to_alter(exchange.source, session);
  check_has_files(table, "move partitions to", exchange.table.span);
  check_has_files(source, "move partitions from", exchange.source.span);
  if (source.columns != table.columns || source.partition_columns != table.partition_columns ||
      source.temporary != table.temporary) {
    throw Error(ErrorCode::kInvalid,
                "both tables need the same columns and partition columns, and neither or both be temporary",
                exchange.source.span);
  }
  const std::vector<PartitionRecord> taken = require_partitions(exchange.partition, source, session);
  const auto source_layout = std::make_shared<const Table>(source);
  std::vector<PartitionRecord> added;
  for (const auto& [name, location, layout] : taken) {
    if (session.catalog().find_partition(table, name)) throw partition_exists(name, exchange.partition.span);
    added.push_back({name, child_location(table.location, name), layout ? layout : source_layout});
  }
  claim_folders(source, taken, "move", session);
  claim_folders(table, added, "move a partition to", session);
  for (std::size_t i = 0; i < taken.size(); ++i)
    move_into_place(taken[i].location, added[i].location, session);
  session.transaction().commit([&] {
    session.catalog().drop_partitions(source, taken);
    session.catalog().add_partitions(table, added);
  });
  remove_empty_parents(taken, source, session.files());
}

}  // namespace jaldi
