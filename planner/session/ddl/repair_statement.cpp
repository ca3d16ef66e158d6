#include <algorithm>

#include "planner/catalog/partitions.h"
#include "planner/session/ddl/lookup.h"
#include "planner/session/statements.h"
#include "planner/session/transaction.h"

namespace jaldi {
namespace {

void warn_of_strays(const std::vector<std::string>& strays, Span span, const StatementContext& context) {
  if (strays.empty()) return;
  const std::string others = strays.size() > 1 ? " and " + std::to_string(strays.size() - 1) + " more" : "";
  context.warn({ErrorCode::kData,
                "skipped what is not a partition's folder: '" + strays.front() + "'" + others, span});
}

void add_finding(std::string line, std::span<const PartitionRecord> partitions, const Table& table,
                 std::vector<std::string>& lines) {
  for (const PartitionRecord& partition : partitions) line += "\t" + table.name + ":" + partition.name;
  if (!partitions.empty()) lines.push_back(std::move(line));
}

}  // namespace

void execute(const ast::RepairTable& repair, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table(session.catalog(), repair.table, session.database);
  check_has_files(table, "repair", repair.table.span);
  if (table.partition_columns.empty()) return;
  repair.repairs ? lock_to_alter(table, session) : session.transaction().lock_to_read(table.location);
  const auto is_wanted = partition_test(repair.partition, table, session);
  auto [unknown, strays] = session.files().status(table.location)
                               ? find_partitions_on_disk(table, session.files())
                               : FoundPartitions();
  std::set<std::string> names, folders;
  std::vector<PartitionRecord> missing;
  for (const PartitionRecord& partition : session.catalog().partitions(table)) {
    names.insert(partition.name);
    folders.insert(partition.location);
    if (is_wanted(partition.name) && !session.files().status(partition.location))
      missing.push_back(partition);
  }
  // A folder that another partition names as its LOCATION would be read twice.
  std::erase_if(unknown, [&](const PartitionRecord& partition) {
    return names.contains(partition.name) || folders.contains(partition.location) ||
           !is_wanted(partition.name);
  });
  std::erase_if(strays, [&](const std::string& path) { return folders.contains(path); });

  warn_of_strays(strays, repair.table.span, context);
  if (repair.repairs) {
    return session.transaction().commit([&] {
      if (repair.adds) session.catalog().add_partitions(table, unknown);
      if (repair.drops) session.catalog().drop_partitions(table, missing);
    });
  }
  std::vector<std::string> lines;
  add_finding("Partitions not in metastore:", unknown, table, lines);
  add_finding("Partitions missing from filesystem:", missing, table, lines);
  context.yield_column("result", lines);
}

}  // namespace jaldi
