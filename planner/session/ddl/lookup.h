#pragma once

#include "planner/session/session_state.h"

// How statements find the tables and partitions that they name.

namespace jaldi {

std::optional<Table> find_table(const ast::TableName& name, SessionState& session);

/// Keeps other statements from changing its definition or files until this one ends.
void lock_to_alter(const Table& table, SessionState& session);
Table require_table_to_alter(const ast::TableName& name, SessionState& session);

/// Such as "view 'default.v'".
std::string describe_object(const Table& table);
/// Throws kInvalid unless it is of that kind. `verb` begins the statement, as "DROP" does.
void check_kind(const Table& table, bool is_view, std::string_view verb, Span span);
/// Throws kInvalid for a view. `action` completes "cannot".
void check_has_files(const Table& table, std::string_view action, Span span);
void check_partitioned(const Table& table, Span span);

/// Throws kInvalid unless `spec` gives each partition column a value.
std::string full_partition_name(const ast::PartitionSpec& spec, const Table& table, SessionState& session);

/// Those whose values compare as `spec` says, by their columns' types; all if it names none.
std::vector<PartitionRecord> matching_partitions(const ast::PartitionSpec& spec, const Table& table,
                                                 SessionState& session);
/// The same, but it throws kUnknownName if `spec` has values and nothing matches.
std::vector<PartitionRecord> require_partitions(const ast::PartitionSpec& spec, const Table& table,
                                                SessionState& session);
PartitionRecord require_partition(const ast::PartitionSpec& spec, const Table& table, SessionState& session);
/// As require_partitions, but a table without partition columns is one nameless partition.
std::vector<PartitionRecord> require_folders(const ast::PartitionSpec& spec, const Table& table,
                                             SessionState& session);

/// `spec` as a test of partitions' names.
std::function<bool(std::string_view)> partition_test(const ast::PartitionSpec& spec, const Table& table,
                                                     SessionState& session);

/// As in Hive, a relative path starts at the table's folder.
std::string bind_partition_location(const ast::Text& location, const Table& table, const Settings& settings);

}  // namespace jaldi
