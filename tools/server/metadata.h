#pragma once

#include "planner/session/session.h"

// The answers to JDBC's questions about a database, with the columns that java.sql.DatabaseMetaData lists.
// In a pattern, '%' or '*' stands for any text and '_' for one character; an empty one matches all.

namespace jaldi {

struct Listing {
  Schema schema;
  Batch rows;
};

struct TablePattern {
  std::string database;
  std::string table;
};

Listing list_types();
Listing list_catalogs();
Listing list_table_kinds();
Listing list_databases(Session& session, const std::string& pattern);
/// `kinds` is empty for all.
Listing list_tables(Session& session, const TablePattern& pattern, const std::vector<std::string>& kinds);
Listing list_columns(Session& session, const TablePattern& pattern, const std::string& column_pattern);
Listing list_functions(Session& session, const std::string& pattern);
Listing list_primary_keys(Session& session, const TablePattern& pattern);
Listing list_foreign_keys(Session& session, const TablePattern& parent, const TablePattern& child);

}  // namespace jaldi
