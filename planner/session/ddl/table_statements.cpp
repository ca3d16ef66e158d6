#include <algorithm>

#include "planner/catalog/location.h"
#include "planner/session/data_guard.h"
#include "planner/session/ddl/lookup.h"
#include "planner/session/ddl/table_folders.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"
#include "planner/session/transaction.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

Error already_exists(const Table& table, std::optional<Span> span) {
  return {ErrorCode::kInvalid, describe_object(table) + " already exists", span};
}

std::optional<Table> find_rival(const Table& table, SessionState& session) {
  return session.catalog().find_table(table.database, table.name, table.temporary);
}

void check_name_is_free(const Table& table, std::optional<Span> span, SessionState& session) {
  if (const std::optional<Table> existing = find_rival(table, session)) throw already_exists(*existing, span);
}

/// Refusing now spares the user a table that could never be dropped.
void check_folder_can_be_owned(const Table& table, std::optional<Span> span, SessionState& session) {
  std::vector<DataFolder> owned = session.catalog().data_folders();
  std::erase_if(owned, [](const DataFolder& folder) { return folder.external; });
  try {
    DataGuard(session.files(), session.warehouse(), owned).check("let a table own", table.location);
  } catch (const Error& error) {
    throw Error(error.code(), error.what(), span, "an EXTERNAL table can read it");
  }
}

void create_with_folder(const Table& table, Span span, SessionState& session) {
  StatementTransaction& transaction = session.transaction();
  if (owns_files(table) || !session.files().status(table.location)) lock_to_alter(table, session);
  check_new_table(table, span, session);
  if (!session.files().status(table.location)) transaction.files().make_folder(table.location);
  transaction.commit([&] { add_table(table, session); });
}

/// Returns the partitions whose own locations go along.
std::vector<PartitionRecord> move_folder(const Table& before, const Table& after, SessionState& session) {
  lock_to_alter(after, session);
  DataGuard guard(session.files(), session.warehouse(), session.catalog().data_folders());
  guard.release(before);
  guard.check("move", before.location);
  guard.check("move a table to", after.location);
  move_into_place(before.location, after.location, session);
  std::vector<PartitionRecord> moved;
  for (PartitionRecord& partition : session.catalog().partitions(before)) {
    if (partition.location == child_location(before.location, partition.name) ||
        !is_within(partition.location, before.location)) {
      continue;
    }
    partition.location.replace(0, before.location.size(), after.location);
    moved.push_back(std::move(partition));
  }
  return moved;
}

void drop_tables(std::span<const Table> tables, SessionState& session) {
  remove_files_of(tables, session);
  session.transaction().commit([&] {
    for (const Table& table : tables) session.catalog().drop_table(table);
  });
}

}  // namespace

void check_new_table(const Table& table, std::optional<Span> span, SessionState& session) {
  check_name_is_free(table, span, session);
  if (owns_files(table) && session.files().status(table.location))
    check_folder_can_be_owned(table, span, session);
}

void add_table(const Table& table, SessionState& session) {
  if (!table.view_text && !session.files().status(table.location))
    session.files().make_directories(table.location);
  if (!session.catalog().create_table(table)) throw already_exists(table, std::nullopt);
}

void drop_temporary_tables(SessionState& session) {
  for (const Table& table : session.catalog().temporary_tables()) {
    if (!owns_files(table) || is_within(table.location, session.temporary_folder().path())) continue;
    StatementListener silent;
    StatementTransaction::run(session, silent, [&] { drop_tables({&table, 1}, session); });
  }
}

void execute(const ast::CreateTable& create, const StatementContext& context) {
  SessionState& session = context.session;
  Table named = named_table(create.name, session);
  named.temporary = create.temporary;
  if (create.if_not_exists && find_rival(named, session)) return;
  if (create.query) return create_table_as(create, context);
  const Table table = define_table(create, session);
  const bool location_is_missing = create.location && !session.files().status(table.location);
  try {
    create_with_folder(table, create.name.span, session);
  } catch (const Error&) {
    // Another process may have created it meanwhile.
    if (!create.if_not_exists || !find_rival(table, session)) throw;
  }
  if (table.external && location_is_missing) {
    context.warn({ErrorCode::kIo, "'" + table.location + "' did not exist, and was created empty",
                  create.location->span});
  }
}

void execute(const ast::DropTable& drop, const StatementContext& context) {
  SessionState& session = context.session;
  const std::optional<Table> found = find_table(drop.name, session);
  if (!found && (drop.if_exists || session.settings.get(settings::kDropIgnoresMissing))) return;
  if (found && found->view_text.has_value() != drop.is_view && drop.if_exists) return;
  const Table table = found ? *found : require_table(session.catalog(), drop.name, session.database);
  check_kind(table, drop.is_view, "DROP", drop.name.span);
  drop_tables({&table, 1}, session);
}

void execute(const ast::RenameTable& rename, const StatementContext& context) {
  SessionState& session = context.session;
  Catalog& catalog = session.catalog();
  const Table before = require_table_to_alter(rename.table, session);
  check_kind(before, rename.is_view, "ALTER", rename.table.span);
  const Table named = named_table(rename.to, session);
  Table after = before;
  after.database = named.database;
  after.name = named.name;
  after.altered = named.created;
  check_name_is_free(after, rename.to.span, session);
  std::vector<PartitionRecord> moved;
  if (is_managed(before) && !before.temporary && before.location == default_folder(before, catalog)) {
    after.location = default_folder(after, catalog);
    if (after.location != before.location) moved = move_folder(before, after, session);
  }
  session.transaction().commit([&] {
    check_name_is_free(after, rename.to.span, session);
    catalog.alter_table(before, after);
    catalog.alter_partitions(after, moved);
  });
}

void execute(const ast::Truncate& truncate, const StatementContext& context) {
  SessionState& session = context.session;
  const Table table = require_table_to_alter(truncate.table, session);
  check_has_files(table, "truncate", truncate.table.span);
  if (table.external && !truncate.force) {
    throw Error(ErrorCode::kInvalid, "cannot truncate external " + describe_object(table),
                truncate.table.span, "FORCE, or the table property external.table.purge, allows it");
  }
  const bool names_one =
      !table.partition_columns.empty() && truncate.partition.columns.size() == table.partition_columns.size();
  const std::vector<PartitionRecord> emptied = table.partition_columns.empty() || names_one
                                                   ? require_folders(truncate.partition, table, session)
                                                   : matching_partitions(truncate.partition, table, session);
  claim_folders(table, emptied, "empty", session);
  for (const PartitionRecord& partition : emptied) {
    session.transaction().files().clear_folder(partition.location);
    session.catalog().outdate_statistics(table, {&partition.name, 1});
  }
  session.transaction().commit([&] { record_overwrite(table, session.catalog()); });
}

}  // namespace jaldi
