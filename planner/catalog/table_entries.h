#pragma once

#include "planner/catalog/table.h"

// A table's definition as the list that the metastore keeps. Its name, folder and ownership are not in it.

namespace jaldi {

struct TableEntry {
  std::string role;
  std::string name;
  std::string detail;

  auto operator<=>(const TableEntry&) const = default;
};

using TableEntries = std::vector<TableEntry>;

TableEntries table_entries(const Table& table);
void read_entries(const TableEntries& entries, Table& table);

/// The part that a partition keeps for itself: columns, format, SerDe properties and bucketing.
TableEntries layout_entries(const Table& table);
/// `table` with that part replaced.
Table with_layout(Table table, const TableEntries& layout);

}  // namespace jaldi
