#include <algorithm>
#include <set>

#include "planner/catalog/location.h"
#include "planner/catalog/partitions.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

Table require_partitioned(const ast::TableName& name, SessionState& session) {
  Table table = require_table(session.catalog(), name, session.database);
  if (!table.partition_columns.empty()) return table;
  throw Error(ErrorCode::kInvalid, "table '" + table.full_name() + "' is not partitioned", name.span);
}

std::string full_partition_name(const ast::PartitionSpec& spec, const Table& table, SessionState& session) {
  std::vector<std::string> folders;
  for (const std::optional<std::string>& folder : bind_partition_spec(spec, table, session.bind_context())) {
    if (!folder) {
      throw Error(ErrorCode::kInvalid,
                  "partition column '" + table.partition_columns[folders.size()].name + "' needs a value",
                  spec.span);
    }
    folders.push_back(*folder);
  }
  return join(folders, "/");
}

/// As in Hive, a relative path starts at the table's folder.
std::string partition_location(const ast::Text& location, const Table& table, const Settings& settings) {
  if (!location.value.empty() && !location.value.starts_with('/') &&
      location.value.find(":/") == std::string::npos) {
    return absolute_location(child_location(table.location, location.value));
  }
  return bind_location(location, settings);
}

}  // namespace

void execute(const ast::AddPartitions& add, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_partitioned(add.table, session);
  std::vector<PartitionRecord> added;
  for (const auto& [spec, location] : add.partitions) {
    const std::string name = full_partition_name(spec, table, session);
    if (!session.catalog().find_partition(table, name)) {
      added.push_back({name, location ? partition_location(*location, table, session.settings)
                                      : child_location(table.location, name)});
    } else if (!add.if_not_exists) {
      throw Error(ErrorCode::kInvalid, "partition '" + name + "' already exists", spec.span);
    }
  }
  for (const PartitionRecord& partition : added) {
    if (!session.files().status(partition.location)) session.files().make_directories(partition.location);
  }
  session.catalog().add_partitions(table, added);
}

void execute(const ast::RepairTable& repair, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table(session.catalog(), repair.table, session.database);
  if (table.partition_columns.empty()) return;
  FoundPartitions found = find_partitions_on_disk(table, session.files());
  // A folder that another partition names as its LOCATION would be read twice.
  std::set<std::string> known;
  for (PartitionRecord& partition : session.catalog().partitions(table))
    known.insert(std::move(partition.location));
  std::erase_if(found.partitions,
                [&](const PartitionRecord& partition) { return known.contains(partition.location); });
  std::erase_if(found.strays, [&](const std::string& path) { return known.contains(path); });
  session.catalog().add_partitions(table, found.partitions);
  if (found.strays.empty()) return;
  const std::string others =
      found.strays.size() > 1 ? " and " + std::to_string(found.strays.size() - 1) + " more" : "";
  context.warn({ErrorCode::kData,
                "skipped what is not a partition's folder: '" + found.strays.front() + "'" + others,
                repair.table.span});
}

void execute(const ast::ShowPartitions& show, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_partitioned(show.table, session);
  const auto wanted = bind_partition_spec(show.partition, table, session.bind_context());
  std::vector<std::string> names;
  for (const PartitionRecord& partition : session.catalog().partitions(table)) {
    const auto matches = [](const auto& value, std::string_view folder) {
      return !value || *value == folder;
    };
    if (std::ranges::equal(wanted, partition_folders(partition.name), matches))
      names.push_back(partition.name);
  }
  context.yield_column("partition", names);
}

}  // namespace jaldi
