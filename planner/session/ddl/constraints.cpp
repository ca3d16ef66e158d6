#include "planner/session/ddl/constraints.h"

#include <algorithm>
#include <array>

#include "planner/binder/constraints.h"
#include "planner/session/table_definition.h"

namespace jaldi {
namespace {

bool has_constraint(const Table& table, const std::string& name) {
  return std::ranges::count(table.constraints, name, &Constraint::name) > 0;
}

std::string unused_name(Constraint::Kind kind, const Table& table) {
  constexpr std::array kPrefixes{"pk_", "fk_", "uk_", "nn_", "dc_", "ck_"};
  for (std::size_t number = table.constraints.size() + 1;; ++number) {
    std::string name = kPrefixes[static_cast<std::size_t>(kind)] + table.name + "_" + std::to_string(number);
    if (!has_constraint(table, name)) return name;
  }
}

void bind_parent(Constraint& key, const Table& table, Span span, SessionState& session) {
  if (key.parent_database.empty()) key.parent_database = session.database;
  const bool is_own = key.parent_database == table.database && key.parent_table == table.name;
  const Schema columns =
      (is_own ? table : require_table(session.catalog(), {key.parent_database, key.parent_table, span}, ""))
          .all_columns();
  for (const std::string& name : key.parent_columns) require_column(columns, {name, span});
  if (key.parent_columns.size() == key.columns.size()) return;
  throw Error(ErrorCode::kInvalid, "a foreign key needs as many columns as it refers to", span);
}

void check_not_repeated(const Constraint& added, const Table& table, Span span) {
  using enum Constraint::Kind;
  if (has_constraint(table, added.name))
    throw Error(ErrorCode::kInvalid, "constraint '" + added.name + "' already exists", span);
  for (const Constraint& other : table.constraints) {
    if (other.kind != added.kind) continue;
    if (added.kind == kPrimaryKey) throw Error(ErrorCode::kInvalid, "a table has only one primary key", span);
    if (added.kind == kDefault && other.columns == added.columns) {
      throw Error(ErrorCode::kInvalid, "column '" + added.columns[0] + "' already has a default", span,
                  "drop constraint '" + other.name + "' first");
    }
  }
}

}  // namespace

void add_constraints(std::span<const ast::ConstraintDefinition> definitions, Table& table,
                     SessionState& session) {
  for (auto [constraint, span] : definitions) {
    if (constraint.name.empty()) constraint.name = unused_name(constraint.kind, table);
    check_not_repeated(constraint, table, span);
    check_constraint(constraint, table, span, session);
    if (constraint.kind == Constraint::Kind::kForeignKey) bind_parent(constraint, table, span, session);
    if (constraint.enabled && table.external) {
      throw Error(ErrorCode::kUnsupported, "an external table cannot enforce a constraint", span,
                  "write DISABLE after it");
    }
    table.constraints.push_back(std::move(constraint));
  }
}

void check_constraint(const Constraint& constraint, const Table& table, Span span, SessionState& session) {
  const Schema columns = table.all_columns();
  try {
    for (const std::string& name : constraint.columns) require_column(columns, {name});
    if (constraint.kind == Constraint::Kind::kCheck) bind_check(constraint, columns, session.functions);
    if (constraint.kind == Constraint::Kind::kDefault)
      bind_default(constraint, columns[require_column(columns, {constraint.columns[0]})], session.functions);
  } catch (const Error& error) {
    throw Error(error.code(), "in constraint '" + constraint.name + "': " + error.what(), span, error.hint());
  }
}

}  // namespace jaldi
