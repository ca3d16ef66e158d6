#include "planner/catalog/location.h"
#include "planner/session/ddl/table_folders.h"
#include "planner/session/statements.h"
#include "planner/session/table_definition.h"
#include "planner/session/transaction.h"

namespace jaldi {
namespace {

std::string default_location(const std::string& database, SessionState& session) {
  std::string name;
  for (const char c : database) name += c == '/' ? "-47-" : std::string(1, c);
  return child_location(require_database(session.catalog(), std::string(kDefaultDatabase), {}).location,
                        name + ".db");
}

std::vector<Table> tables_of(const Database& database, Catalog& catalog) {
  std::vector<Table> tables;
  for (const std::string& name : catalog.table_names(database.name)) {
    for (const bool temporary : {true, false}) {
      if (std::optional<Table> table = catalog.find_table(database.name, name, temporary))
        tables.push_back(std::move(*table));
    }
  }
  return tables;
}

Database with_clauses(Database database, const ast::DatabaseClauses& clauses, const Settings& settings) {
  database.comment = clauses.comment.value_or(database.comment);
  database.owner = clauses.owner.value_or(database.owner);
  if (clauses.location) database.location = bind_location(*clauses.location, settings);
  if (clauses.managed_location)
    database.managed_location = bind_location(*clauses.managed_location, settings);
  for (const auto& [key, value] : clauses.properties) database.properties[key] = value;
  return database;
}

}  // namespace

void execute(const ast::CreateDatabase& create, const StatementContext& context) {
  SessionState& session = context.session;
  const auto& [name, span] = create.name;
  check_object_name(name, "database", span);
  const Database database = with_clauses({.name = name,
                                          .location = default_location(name, session),
                                          .owner = session.variable("system:user.name").value_or("")},
                                         create.clauses, session.settings);
  bool is_new = !session.catalog().find_database(name);
  if (is_new) {
    session.transaction().files().make_folder(database.location);
    session.transaction().commit([&] { is_new = session.catalog().create_database(database); });
  }
  if (!is_new && !create.if_not_exists)
    throw Error(ErrorCode::kInvalid, "database '" + name + "' already exists", span);
}

void execute(const ast::AlterDatabase& alter, const StatementContext& context) {
  Catalog& catalog = context.session.catalog();
  const auto& [name, span] = alter.name;
  context.session.transaction().commit([&] {
    catalog.alter_database(
        with_clauses(require_database(catalog, name, span), alter.clauses, context.session.settings));
  });
}

void execute(const ast::DropDatabase& drop, const StatementContext& context) {
  SessionState& session = context.session;
  Catalog& catalog = session.catalog();
  const auto& [name, span] = drop.name;
  if (name == kDefaultDatabase)
    throw Error(ErrorCode::kInvalid, "the default database cannot be dropped", span);
  if (drop.if_exists && !catalog.find_database(name)) return;
  const Database database = require_database(catalog, name, span);
  const std::vector<Table> tables = drop.cascade ? tables_of(database, catalog) : std::vector<Table>();
  remove_files_of(tables, session);
  session.transaction().commit([&] {
    for (const Table& table : tables) catalog.drop_table(table);
    if (catalog.drop_database(name)) return;
    throw Error(ErrorCode::kInvalid, "database '" + name + "' still has tables", span,
                "CASCADE drops them too");
  });
  // Whatever is left belongs to external tables, or to nobody that we know.
  if (database.location == default_location(name, session))
    session.files().remove_if_empty(database.location);
}

void execute(const ast::Use& use, const StatementContext& context) {
  context.session.database =
      require_database(context.session.catalog(), use.database.text, use.database.span).name;
}

}  // namespace jaldi
