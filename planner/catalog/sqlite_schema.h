#pragma once

#include "planner/catalog/sqlite.h"
#include "planner/catalog/table_entries.h"

// The metastore's tables. A definition is a list of entries: number 0 is a table's own, and each of the
// others is a layout that some of its partitions have kept.

namespace jaldi::sqlite {

/// Makes it if it is new. Throws kUnsupported if it has a newer format.
std::unique_ptr<Connection> open_metastore(const std::string& path);

TableEntries read_definition(Connection& db, std::int64_t table, std::int64_t number);
void write_definition(Connection& db, std::int64_t table, std::int64_t number, const TableEntries& entries);

/// Adds the layout unless the table has it already.
std::int64_t layout_number(Connection& db, std::int64_t table, const TableEntries& layout);

}  // namespace jaldi::sqlite
