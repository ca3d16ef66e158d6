#pragma once

#include <utility>

#include "planner/catalog/catalog.h"
#include "planner/sql/ast_definition.h"

// A definition as Hive shows it.

namespace jaldi {

std::string in_backticks(std::string_view name);
/// In backticks, with its database if it has one.
std::string name_sql(const Table& table);
/// With its scheme.
std::string location_uri(const std::string& location);
/// Such as "EXTERNAL_TABLE".
std::string table_type(const Table& table);

/// These two include what Hive records where jaldi needs no record.
ast::Properties shown_table_properties(const Table& table);
ast::Properties shown_serde_properties(const Table& table);

/// As Java prints a map.
std::string parameters_text(const ast::Properties& properties);

std::string create_database_sql(const Database& database);

/// Each item as `spell` gives it, with `separator` between them.
template <typename Items, typename Spell>
std::string spelled_list(const Items& items, Spell spell, std::string_view separator = ", ") {
  std::string text;
  for (bool is_first = true; const auto& item : items) {
    if (!std::exchange(is_first, false)) text += separator;
    text += spell(item);
  }
  return text;
}

}  // namespace jaldi
