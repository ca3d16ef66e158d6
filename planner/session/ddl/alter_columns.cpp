#include "planner/session/ddl/alter_columns.h"

#include <algorithm>
#include <utility>

#include "planner/session/table_definition.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

/// Hive's metastore looks at kinds alone, and not at lengths, scales or members.
bool is_compatible_change(const Type& from, const Type& to) {
  if (from.kind() == to.kind()) return true;
  if (from.is_numeric() && to.is_numeric()) return from.kind() < to.kind();
  if (from.is_text() && (to.kind() == TypeKind::kDouble || to.kind() == TypeKind::kDecimal)) return true;
  return to.is_text() && (from.is_text() || from.is_numeric() || from.kind() == TypeKind::kDate ||
                          from.kind() == TypeKind::kTimestamp);
}

void check_types_are_compatible(const Schema& before, const Schema& after, Span span) {
  for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    if (is_compatible_change(before[i].type, after[i].type)) continue;
    throw Error(ErrorCode::kInvalid,
                "column '" + after[i].name + "' of type " + after[i].type.to_string() +
                    " would stand where files hold " + before[i].type.to_string(),
                span, "SET " + std::string(settings::kCheckTypeChanges.name) + "=false allows it");
  }
}

/// What cannot be done to an ORC table, whose columns are found by position; empty if this can.
std::string_view breach_of_orc(const Table& before, const Table& after, const ast::AlterTable& alter) {
  if (after.format != before.format) return "change the format";
  if (after.columns.size() < before.columns.size()) return "drop columns";
  const auto* change = std::get_if<ast::alter::ChangeColumn>(&alter.action);
  return change && (change->first || change->after) ? "reorder the columns" : "";
}

}  // namespace

void add_columns(const ast::alter::AddColumns& add, Table& table) {
  if (add.replace) {
    for (const Field& column : std::exchange(table.columns, {})) table.comments.erase(column.name);
  }
  std::ranges::move(declared_columns(add.columns, table), std::back_inserter(table.columns));
}

void change_column(const ast::alter::ChangeColumn& change, Table& table) {
  std::size_t position = require_column(table.columns, change.name);
  const std::string& name = change.column.name.text;
  if (auto comment = table.comments.extract(change.name.text)) table.comments[name] = comment.mapped();
  table.columns.erase(table.columns.begin() + position);
  if (change.first) position = 0;
  if (change.after) position = require_column(table.columns, *change.after) + 1;
  table.columns.insert(table.columns.begin() + position,
                       declared_columns({&change.column, 1}, table).front());
  for (Constraint& constraint : table.constraints)
    std::ranges::replace(constraint.columns, change.name.text, name);
  std::ranges::replace(table.skew.columns, change.name.text, name);
  if (!table.bucketing) return;
  std::ranges::replace(table.bucketing->columns, change.name.text, name);
  for (Bucketing::SortColumn& column : table.bucketing->sorted_by) {
    if (column.name == change.name.text) column.name = name;
  }
}

void drop_column(const ast::alter::DropColumn& drop, Table& table) {
  if (drop.if_exists && std::ranges::count(table.columns, drop.name.text, &Field::name) == 0) return;
  table.columns.erase(table.columns.begin() + require_column(table.columns, drop.name));
  table.comments.erase(drop.name.text);
}

void check_files_stay_readable(const Table& before, const Table& after, const ast::AlterTable& alter,
                               const Settings& settings) {
  if (before.format == "orc" && settings.get(settings::kSchemaEvolution)) {
    if (const std::string_view breach = breach_of_orc(before, after, alter); !breach.empty()) {
      throw Error(ErrorCode::kInvalid, "cannot " + std::string(breach) + " of an ORC table", alter.span,
                  "SET " + std::string(settings::kSchemaEvolution.name) + "=false allows it");
    }
  }
  if (alter.partition.columns.empty() && settings.get(settings::kCheckTypeChanges))
    check_types_are_compatible(before.columns, after.columns, alter.span);
}

bool keeps_buckets(const Table& before, const Table& after) {
  if (!after.bucketing) return true;
  if (!before.bucketing) return false;
  Bucketing old = *before.bucketing;
  if (old.sorted_by.size() > after.bucketing->sorted_by.size())
    old.sorted_by.resize(after.bucketing->sorted_by.size());
  if (old != *after.bucketing) return false;
  const auto is_unchanged = [&](const std::string& name) {
    const std::size_t position = std::ranges::find(after.columns, name, &Field::name) - after.columns.begin();
    return position < std::min(before.columns.size(), after.columns.size()) &&
           before.columns[position] == after.columns[position];
  };
  return std::ranges::all_of(old.columns, is_unchanged) &&
         std::ranges::all_of(old.sorted_by, is_unchanged, &Bucketing::SortColumn::name);
}

}  // namespace jaldi
