#include "planner/session/ddl/table_folders.h"

#include <algorithm>

#include "planner/catalog/location.h"
#include "planner/session/data_guard.h"
#include "planner/session/ddl/alter_columns.h"
#include "planner/session/ddl/lookup.h"
#include "planner/session/transaction.h"

namespace jaldi {
namespace {

/// Only a location of a partition's own can hold, or be held by, that of another.
void check_others_are_spared(const Table& table, std::span<const PartitionRecord> claimed,
                             std::string_view action, SessionState& session) {
  std::set<std::string_view> names;
  std::set<std::string, std::less<>> folders;
  for (const PartitionRecord& partition : claimed) {
    names.insert(partition.name);
    folders.insert(session.files().real_path(partition.location));
  }
  const auto is_other = [&](std::string_view name) { return !names.contains(name); };
  for (const PartitionRecord& other : session.catalog().partitions(table, {.accepts = is_other})) {
    const std::string real = session.files().real_path(other.location);
    for (std::string_view folder = real; !folder.empty(); folder = parent_location(folder)) {
      if (!folders.contains(folder)) continue;
      throw Error(ErrorCode::kInvalid, "refusing to " + std::string(action) + " '" + std::string(folder) +
                                           "', which holds partition '" + other.name + "'");
    }
  }
}

/// The cost of a lock grows with the number held, so many folders are locked through the one above them all.
void lock_folders(const std::vector<std::string_view>& folders, SessionState& session) {
  constexpr std::size_t kMostLocks = 64;
  if (folders.size() <= kMostLocks) {
    for (const std::string_view folder : folders) session.transaction().lock_to_alter(std::string(folder));
    return;
  }
  std::string_view above = folders.front();
  for (const std::string_view folder : folders) {
    while (!above.empty() && !is_within(folder, above)) above = parent_location(above);
  }
  session.transaction().lock_to_alter(std::string(above));
}

}  // namespace

bool owns_files(const Table& table) { return !table.external && !table.view_text; }

void remove_files_of(std::span<const Table> tables, SessionState& session) {
  for (const Table& table : tables) lock_to_alter(table, session);
  if (std::ranges::none_of(tables, owns_files)) return;
  const std::vector<DataFolder> folders = session.catalog().data_folders();
  DataGuard guard(session.files(), session.warehouse(), folders);
  std::set<std::pair<std::string, bool>> owners;
  for (const Table& table : tables) {
    if (!owns_files(table)) continue;
    guard.release(table);
    owners.emplace(table.full_name(), table.temporary);
  }
  std::vector<std::string_view> owned;
  for (const DataFolder& folder : folders) {
    if (owners.contains({folder.table, folder.temporary})) owned.push_back(folder.path);
  }
  lock_folders(owned, session);
  for (const std::string_view path : owned) {
    const std::string folder(path);
    guard.check("delete", folder);
    session.transaction().files().remove(folder);
  }
}

void claim_folders(const Table& table, std::span<const PartitionRecord> partitions, std::string_view action,
                   SessionState& session) {
  std::vector<std::string_view> claimed;
  for (const PartitionRecord& partition : partitions) claimed.push_back(partition.location);
  lock_folders(claimed, session);
  const std::vector<DataFolder> folders = session.catalog().data_folders();
  DataGuard guard(session.files(), session.warehouse(), folders);
  guard.release(table);
  for (const PartitionRecord& partition : partitions) guard.check(action, partition.location);
  if (std::ranges::count(folders, table.full_name(), &DataFolder::table) > 1)
    check_others_are_spared(table, partitions, action, session);
}

void move_into_place(const std::string& from, const std::string& to, SessionState& session) {
  FileChanges& changes = session.transaction().files();
  if (!session.files().status(from)) return changes.make_folder(to);
  const std::optional<FileStatus> taken = session.files().status(to);
  if (taken && taken->is_directory && session.files().list(to).empty()) changes.remove(to);
  changes.move(from, to);
}

void check_reads_as_table(const PartitionRecord& partition, const Table& table) {
  if (partition.layout->format == table.format && partition.layout->properties == table.properties) return;
  throw Error(ErrorCode::kUnsupported,
              "cannot add to partition '" + partition.name +
                  "', whose format or SerDe properties are not its table's",
              {}, "give it all its values in the PARTITION clause, or overwrite it");
}

PartitionRecord after_write(PartitionRecord partition, const Table& table, bool overwrite) {
  const Table& own = *partition.layout;
  Table layout = overwrite ? table : own;
  layout.columns = own.columns;
  layout.comments = own.comments;
  if (!keeps_buckets(table, layout) || (!overwrite && own.bucketing != table.bucketing))
    layout.bucketing.reset();
  partition.layout = std::make_shared<const Table>(std::move(layout));
  return partition;
}

void record_overwrite(const Table& table, Catalog& catalog) {
  if (!table.files_predate_bucketing) return;
  Table after = table;
  after.files_predate_bucketing = false;
  catalog.alter_table(table, after);
}

}  // namespace jaldi
