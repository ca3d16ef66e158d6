#pragma once

#include "planner/session/session_state.h"

// What CREATE and ALTER share: turning clauses into a Table, and checking it.

namespace jaldi {

/// The table that the statement describes, checked but not created. For CREATE TABLE AS, `query_columns` are
/// what the query yields.
Table define_table(const ast::CreateTable& create, SessionState& session, const Schema& query_columns = {});

/// One with only a name, an owner and a time of creation, in a database that exists.
Table named_table(const ast::TableName& name, SessionState& session);

/// Their comments go into `table`.
Schema declared_columns(std::span<const ast::ColumnDefinition> definitions, Table& table);
/// Throws kUnknownName, with a suggestion.
std::size_t require_column(const Schema& columns, const ast::Identifier& name);

Bucketing bind_bucketing(const ast::Buckets& buckets, const Table& table);
/// Some properties also say who owns the files, and how buckets are hashed.
void set_table_properties(const ast::Properties& properties, Table& table);
void set_serde_properties(const ast::Properties& properties, Table& table);
/// Throws unless its columns are sound, and are all that its buckets and skew name.
void check_definition(const Table& table, Span span);

/// Whether a plain CREATE TABLE made it. Hive 4 calls that an external table whose files are purged.
bool is_managed(const Table& table);

/// Statements from which jaldi and Hive make the same table or view. Only constraints can need more than one.
std::string create_table_sql(const Table& table);

/// Throws kInvalid unless default_folder can make it one folder's name. `kind` is "table" or "database".
void check_object_name(const std::string& name, std::string_view kind, Span span);
/// Where a table's files go unless it has a LOCATION. As in Hive, the table "a/b" has the folder "a-47-b".
std::string default_folder(const Table& table, Catalog& catalog);

/// With `local`, a plain path is on this machine whatever fs.defaultFS says.
std::string bind_location(const ast::Text& location, const Settings& settings, bool local = false);

std::int64_t seconds_since_1970();

}  // namespace jaldi
