#include "planner/catalog/location.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"

namespace jaldi {
namespace {

std::string default_location(const std::string& database, const SessionState& session) {
  return child_location(session.warehouse(), database + ".db");
}

std::vector<Table> tables_of(const Database& database, Catalog& catalog) {
  std::vector<Table> tables;
  for (const std::string& name : catalog.table_names(database.name)) {
    if (std::optional<Table> table = catalog.find_table(database.name, name))
      tables.push_back(std::move(*table));
  }
  return tables;
}

/// Whatever is left belongs to external tables, or to nobody that we know.
void remove_folder_if_empty(const Database& database, SessionState& session) {
  if (database.location != default_location(database.name, session)) return;
  const std::optional<FileStatus> folder = session.files().status(database.location);
  if (folder && folder->is_directory && session.files().list(folder->path).empty()) {
    session.files().remove(folder->path);
  }
}

}  // namespace

void execute(const ast::CreateDatabase& create, const StatementContext& context) {
  SessionState& session = context.session;
  const auto& [name, span] = create.name;
  check_object_name(name, "database", span);
  const Database database{
      name, create.comment,
      create.location ? bind_location(*create.location, session.settings) : default_location(name, session)};
  if (!session.catalog().find_database(name)) {
    session.files().make_directories(database.location);
    if (session.catalog().create_database(database)) return;
  }
  if (!create.if_not_exists) throw Error(ErrorCode::kInvalid, "database '" + name + "' already exists", span);
}

void execute(const ast::DropDatabase& drop, const StatementContext& context) {
  SessionState& session = context.session;
  Catalog& catalog = session.catalog();
  const auto& [name, span] = drop.name;
  if (name == kDefaultDatabase)
    throw Error(ErrorCode::kInvalid, "the default database cannot be dropped", span);
  if (drop.if_exists && !catalog.find_database(name)) return;
  const Database database = require_database(catalog, name, span);
  if (drop.cascade) drop_tables(tables_of(database, catalog), session);
  if (!catalog.drop_database(name)) {
    throw Error(ErrorCode::kInvalid, "database '" + name + "' still has tables", span,
                "CASCADE drops them too");
  }
  remove_folder_if_empty(database, session);
}

void execute(const ast::Use& use, const StatementContext& context) {
  context.session.database =
      require_database(context.session.catalog(), use.database.text, use.database.span).name;
}

}  // namespace jaldi
