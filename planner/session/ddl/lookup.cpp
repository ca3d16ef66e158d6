#include "planner/session/ddl/lookup.h"

#include <algorithm>

#include "operators/expression/logic.h"
#include "operators/write/partition_path.h"
#include "planner/catalog/location.h"
#include "planner/catalog/partitions.h"
#include "planner/session/table_definition.h"
#include "planner/session/transaction.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// NULL for the default partition, even in a text column.
Value folder_value(const Field& column, std::string_view folder) {
  if (folder == partition_folder(column, Value())) return {};
  return parse_partition_folder(column, folder).value_or(Value());
}

struct PartitionTerm {
  std::size_t position;
  std::string comparison;
  std::string folder;
  Value value;

  /// The default partition is reached only by naming it, and so is one whose value is not of the type.
  [[nodiscard]] bool accepts(const Field& column, std::string_view given) const {
    if (value.is_null()) return (comparison == "=") == (given == folder);
    const Value other = folder_value(column, given);
    if (other.is_null()) return false;
    if (comparison == "like") {
      const Expr matches =
          make_call(calls::kLike, {Expr::literal(other, column.type), Expr::literal(value, column.type)});
      return fold_constants(matches) == Expr::boolean(true);
    }
    if (comparison == "!=") return other != value;
    return comparison.find(other < value ? '<' : other == value ? '=' : '>') != std::string::npos;
  }
};

std::vector<PartitionTerm> bind_terms(const ast::PartitionSpec& spec, const Table& table,
                                      SessionState& session) {
  std::vector<PartitionTerm> terms;
  for (const ast::PartitionSpec::Column& column : spec.columns) {
    // One at a time, since a range names its column twice.
    const auto folders = bind_partition_spec({{column}}, table, session.bind_context());
    if (!column.value) continue;
    const std::size_t position = require_column(table.partition_columns, column.name);
    const Value value = folder_value(table.partition_columns[position], *folders[position]);
    if (value.is_null() && column.comparison != "=" && column.comparison != "!=") {
      throw Error(ErrorCode::kInvalid,
                  "the default partition can only be compared with = or !=", column.value->span);
    }
    terms.push_back({position, column.comparison, *folders[position], value});
  }
  return terms;
}

}  // namespace

std::optional<Table> find_table(const ast::TableName& name, SessionState& session) {
  return session.catalog().find_table(name.database.empty() ? session.database : name.database, name.name);
}

void lock_to_alter(const Table& table, SessionState& session) {
  // A view has no folder, so it locks a path that nothing else can have.
  session.transaction().lock_to_alter(
      table.view_text ? child_location(session.warehouse(), "." + escape_path_name(table.full_name()))
                      : table.location);
}

Table require_table_to_alter(const ast::TableName& name, SessionState& session) {
  Table table = require_table(session.catalog(), name, session.database);
  lock_to_alter(table, session);
  return table;
}

std::string describe_object(const Table& table) {
  return (table.view_text ? "view '" : "table '") + table.full_name() + "'";
}

void check_kind(const Table& table, bool is_view, std::string_view verb, Span span) {
  if (table.view_text.has_value() == is_view) return;
  throw Error(ErrorCode::kInvalid, describe_object(table) + (is_view ? " is not a view" : " is not a table"),
              span, "use " + std::string(verb) + (is_view ? " TABLE" : " VIEW"));
}

void check_has_files(const Table& table, std::string_view action, Span span) {
  if (table.view_text)
    throw Error(ErrorCode::kInvalid, "cannot " + std::string(action) + " " + describe_object(table), span);
}

void check_partitioned(const Table& table, Span span) {
  if (table.partition_columns.empty())
    throw Error(ErrorCode::kInvalid, describe_object(table) + " is not partitioned", span);
}

std::string full_partition_name(const ast::PartitionSpec& spec, const Table& table, SessionState& session) {
  check_partitioned(table, spec.span);
  std::vector<std::string> folders;
  for (const std::optional<std::string>& folder : bind_partition_spec(spec, table, session.bind_context())) {
    if (!folder) {
      throw Error(ErrorCode::kInvalid,
                  "partition column '" + table.partition_columns[folders.size()].name + "' needs a value",
                  spec.span);
    }
    folders.push_back(*folder);
  }
  return join(folders, "/");
}

std::function<bool(std::string_view)> partition_test(const ast::PartitionSpec& spec, const Table& table,
                                                     SessionState& session) {
  return [terms = bind_terms(spec, table, session), &table](std::string_view name) {
    const std::vector<std::string_view> folders = partition_folders(name);
    return std::ranges::all_of(terms, [&](const PartitionTerm& term) {
      return term.accepts(table.partition_columns[term.position], folders.at(term.position));
    });
  };
}

std::vector<PartitionRecord> matching_partitions(const ast::PartitionSpec& spec, const Table& table,
                                                 SessionState& session) {
  check_partitioned(table, spec.span);
  return session.catalog().partitions(table, {.accepts = partition_test(spec, table, session)});
}

std::vector<PartitionRecord> require_partitions(const ast::PartitionSpec& spec, const Table& table,
                                                SessionState& session) {
  std::vector<PartitionRecord> partitions = matching_partitions(spec, table, session);
  const auto has_value = [](const ast::PartitionSpec::Column& column) { return column.value.has_value(); };
  if (!partitions.empty() || std::ranges::none_of(spec.columns, has_value)) return partitions;
  throw Error(ErrorCode::kUnknownName, describe_object(table) + " has no such partition", spec.span);
}

PartitionRecord require_partition(const ast::PartitionSpec& spec, const Table& table, SessionState& session) {
  const auto named = session.catalog().find_partition(table, full_partition_name(spec, table, session));
  // A folder that MSCK found may spell a value otherwise, as in "month=01".
  return named ? *named : require_partitions(spec, table, session).front();
}

std::vector<PartitionRecord> require_folders(const ast::PartitionSpec& spec, const Table& table,
                                             SessionState& session) {
  if (table.partition_columns.empty() && spec.columns.empty()) return {{"", table.location}};
  return require_partitions(spec, table, session);
}

std::string bind_partition_location(const ast::Text& location, const Table& table, const Settings& settings) {
  if (!location.value.empty() && !location.value.starts_with('/') &&
      location.value.find(":/") == std::string::npos) {
    return absolute_location(child_location(table.location, location.value));
  }
  return bind_location(location, settings);
}

}  // namespace jaldi
