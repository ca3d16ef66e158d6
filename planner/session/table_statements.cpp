#include <algorithm>

#include "planner/session/data_guard.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"

namespace jaldi {
namespace {

std::optional<Table> find_table(const ast::TableName& name, SessionState& session) {
  return session.catalog().find_table(name.database.empty() ? session.database : name.database, name.name);
}

std::string describe(const Table& table) {
  return (table.view_text ? "view '" : "table '") + table.full_name() + "'";
}

Error already_exists(const Table& table, std::optional<Span> span) {
  return {ErrorCode::kInvalid, describe(table) + " already exists", span};
}

bool owns_files(const Table& table) { return !table.external && !table.view_text; }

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

}  // namespace

void check_new_table(const Table& table, std::optional<Span> span, SessionState& session) {
  if (const auto existing = session.catalog().find_table(table.database, table.name)) {
    throw already_exists(*existing, span);
  }
  if (owns_files(table) && session.files().status(table.location))
    check_folder_can_be_owned(table, span, session);
}

void add_table(const Table& table, SessionState& session) {
  if (!table.view_text && !session.files().status(table.location))
    session.files().make_directories(table.location);
  if (!session.catalog().create_table(table)) throw already_exists(table, std::nullopt);
}

void drop_tables(std::span<const Table> tables, SessionState& session) {
  if (std::ranges::any_of(tables, owns_files)) {
    DataGuard guard(session.files(), session.warehouse(), session.catalog().data_folders());
    for (const Table& table : tables) {
      if (owns_files(table)) guard.release(table);
    }
    for (const Table& table : tables) {
      if (owns_files(table)) guard.check("delete", table.location);
    }
  }
  for (const Table& table : tables) {
    // Files go first, so that a drop that was cut short can be run again.
    if (owns_files(table)) session.files().remove(table.location);
    session.catalog().drop_table(table);
  }
}

void execute(const ast::CreateTable& create, const StatementContext& context) {
  SessionState& session = context.session;
  if (create.if_not_exists && find_table(create.name, session)) return;
  if (create.query) return create_table_as(create, context);
  const Table table = define_table(create, session);
  const bool location_is_missing = create.location && !session.files().status(table.location);
  try {
    check_new_table(table, create.name.span, session);
    add_table(table, session);
  } catch (const Error&) {
    // Another process may have created it meanwhile.
    if (!create.if_not_exists || !find_table(create.name, session)) throw;
  }
  if (table.external && location_is_missing) {
    context.warn({ErrorCode::kIo, "'" + table.location + "' did not exist, and was created empty",
                  create.location->span});
  }
}

void execute(const ast::CreateView& create, const StatementContext& context) {
  SessionState& session = context.session;
  const std::optional<Table> existing = find_table(create.name, session);
  if (existing && create.if_not_exists) return;
  if (existing && !(create.or_replace && existing->view_text))
    throw already_exists(*existing, create.name.span);
  const Table view =
      define_view(create, session, result_schema(bind_query(*create.query, session.bind_context())));
  if (existing) return session.catalog().replace_table(view);
  add_table(view, session);
}

void execute(const ast::DropTable& drop, const StatementContext& context) {
  const std::optional<Table> table = find_table(drop.name, context.session);
  if (!table) return;  // Hive ignores a missing table even without IF EXISTS.
  if (table->view_text.has_value() != drop.is_view) {
    if (drop.if_exists) return;
    throw Error(ErrorCode::kInvalid, describe(*table) + (drop.is_view ? " is not a view" : " is not a table"),
                drop.name.span, drop.is_view ? "use DROP TABLE" : "use DROP VIEW");
  }
  drop_tables({&*table, 1}, context.session);
}

}  // namespace jaldi
