#include "planner/catalog/table_entries.h"

#include <algorithm>
#include <array>

#include "runtime/error.h"

// An entry that continues another, such as a constraint's column, comes right after it.

namespace jaldi {
namespace {

constexpr std::array<std::string_view, 6> kConstraintKinds{"primary key", "foreign key", "unique",
                                                           "not null",    "default",     "check"};

void add_name_entries(const char* role, const std::vector<std::string>& names, TableEntries& entries) {
  for (const std::string& name : names) entries.push_back({role, name});
}

void add_column_entries(const char* role, const Schema& columns, const Table& table, TableEntries& entries) {
  for (const auto& [name, type] : columns) {
    entries.push_back({role, name, type.to_string()});
    if (table.comments.contains(name)) entries.push_back({"comment", name, table.comments.at(name)});
  }
}

void add_constraint_entries(const Constraint& constraint, TableEntries& entries) {
  entries.push_back({"constraint", constraint.name,
                     std::string(kConstraintKinds[static_cast<std::size_t>(constraint.kind)])});
  add_name_entries("constrained column", constraint.columns, entries);
  if (!constraint.expression.empty()) entries.push_back({"expression", "", constraint.expression});
  if (!constraint.parent_table.empty())
    entries.push_back({"parent", constraint.parent_database, constraint.parent_table});
  add_name_entries("parent column", constraint.parent_columns, entries);
  if (constraint.enabled) entries.push_back({"enabled"});
  if (constraint.relied_on) entries.push_back({"relied on"});
}

bool read_layout_entry(const TableEntry& entry, Table& table) {
  const auto& [role, name, detail] = entry;
  if (role == "column") {
    table.columns.push_back({name, parse_type(detail)});
  } else if (role == "comment") {
    table.comments[name] = detail;
  } else if (role == "format") {
    table.format = name;
  } else if (role == "serde property") {
    if (table.properties.emplace(name, detail).second) table.serde_keys.insert(name);
  } else if (role == "buckets") {
    table.bucketing = Bucketing{.buckets = static_cast<std::uint32_t>(std::stoul(name)),
                                .version = static_cast<std::uint32_t>(std::stoul(detail))};
  } else if (role == "bucket column") {
    table.bucketing.value().columns.push_back(name);
  } else if (role == "sort column") {
    table.bucketing.value().sorted_by.push_back({name, detail == "desc"});
  } else {
    return false;
  }
  return true;
}

bool read_constraint_entry(const TableEntry& entry, std::vector<Constraint>& constraints) {
  const auto& [role, name, detail] = entry;
  if (role == "constraint") {
    const auto kind = std::ranges::find(kConstraintKinds, detail) - kConstraintKinds.begin();
    constraints.push_back({static_cast<Constraint::Kind>(kind), name});
  } else if (constraints.empty()) {
    return false;
  } else if (Constraint& last = constraints.back(); role == "constrained column") {
    last.columns.push_back(name);
  } else if (role == "expression") {
    last.expression = detail;
  } else if (role == "parent") {
    last.parent_database = name;
    last.parent_table = detail;
  } else if (role == "parent column") {
    last.parent_columns.push_back(name);
  } else if (role == "enabled" || role == "relied on") {
    (role == "enabled" ? last.enabled : last.relied_on) = true;
  } else {
    return false;
  }
  return true;
}

void read_other_entry(const TableEntry& entry, Table& table) {
  const auto& [role, name, detail] = entry;
  if (role == "partition column") {
    table.partition_columns.push_back({name, parse_type(detail)});
  } else if (role == "property") {
    table.properties[name] = detail;
  } else if (role == "view") {
    table.view_database = name;
    table.view_text = detail;
  } else if (role == "visible column") {
    table.visible_columns[name].push_back(detail);
  } else if (role == "skewed column") {
    table.skew.columns.push_back(name);
  } else if (role == "skewed value") {
    auto& keys = table.skew.keys;
    if (keys.empty() || keys.back().size() == table.skew.columns.size()) keys.emplace_back();
    keys.back().push_back(name);
  } else if (role == "files predate bucketing") {
    table.files_predate_bucketing = true;
  } else if (role == "owner") {
    table.owner = name;
  } else if (role == "times") {
    table.created = std::stoll(name);
    table.altered = std::stoll(detail);
  } else {
    throw Error(ErrorCode::kUnsupported,
                "the definition of '" + table.full_name() + "' needs a newer jaldi, for its " + role);
  }
}

}  // namespace

TableEntries layout_entries(const Table& table) {
  TableEntries entries{{"format", table.format}};
  add_column_entries("column", table.columns, table, entries);
  for (const std::string& key : table.serde_keys)
    entries.push_back({"serde property", key, table.properties.at(key)});
  if (const auto& bucketing = table.bucketing) {
    entries.push_back({"buckets", std::to_string(bucketing->buckets), std::to_string(bucketing->version)});
    add_name_entries("bucket column", bucketing->columns, entries);
    for (const auto& [name, descending] : bucketing->sorted_by)
      entries.push_back({"sort column", name, descending ? "desc" : "asc"});
  }
  return entries;
}

TableEntries table_entries(const Table& table) {
  TableEntries entries = layout_entries(table);
  add_column_entries("partition column", table.partition_columns, table, entries);
  for (const auto& [key, value] : table.properties) {
    if (!table.serde_keys.contains(key)) entries.push_back({"property", key, value});
  }
  if (table.view_text) entries.push_back({"view", table.view_database, *table.view_text});
  for (const auto& [source, columns] : table.visible_columns) {
    for (const std::string& column : columns) entries.push_back({"visible column", source, column});
  }
  add_name_entries("skewed column", table.skew.columns, entries);
  for (const std::vector<std::string>& key : table.skew.keys) add_name_entries("skewed value", key, entries);
  for (const Constraint& constraint : table.constraints) add_constraint_entries(constraint, entries);
  if (table.files_predate_bucketing) entries.push_back({"files predate bucketing"});
  entries.push_back({"owner", table.owner});
  entries.push_back({"times", std::to_string(table.created), std::to_string(table.altered)});
  return entries;
}

void read_entries(const TableEntries& entries, Table& table) {
  for (const TableEntry& entry : entries) {
    if (!read_layout_entry(entry, table) && !read_constraint_entry(entry, table.constraints))
      read_other_entry(entry, table);
  }
}

Table with_layout(Table table, const TableEntries& layout) {
  for (const Field& column : table.columns) table.comments.erase(column.name);
  for (const std::string& key : table.serde_keys) table.properties.erase(key);
  table.columns.clear();
  table.serde_keys.clear();
  table.bucketing.reset();
  read_entries(layout, table);
  return table;
}

}  // namespace jaldi
