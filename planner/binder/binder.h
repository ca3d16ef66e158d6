#pragma once

#include "planner/catalog/catalog.h"
#include "planner/plan/plan.h"
#include "planner/sql/ast_statement.h"
#include "runtime/io/file_system.h"
#include "runtime/settings.h"

// Gives a statement's names their meaning and its expressions their types. Errors carry the statement's
// spans.

namespace jaldi {

class FunctionRegistry;

struct Macro;
using Macros = std::map<std::string, std::shared_ptr<const Macro>>;

/// What CREATE TEMPORARY MACRO declares.
struct Macro {
  Schema parameters;
  ast::Expression body;
  /// Those that there were then, which are the ones that it calls.
  Macros earlier;
};

struct BindContext {
  /// Must outlive the bound query, whose scans list their partitions from it.
  Catalog& catalog;
  FileSystem& files;
  const FunctionRegistry& functions;
  const Settings& settings;
  /// The current one.
  std::string database;
  /// Reports what lets the statement go on. The bound query may call a copy until it is compiled.
  std::function<void(const Error&)> warn = [](const Error& /*warning*/) {};
  /// Called before anything is read of a table's partitions or files.
  std::function<void(const std::string& location)> lock_to_read = [](const std::string& /*location*/) {};
  /// Called for each table or view that the statement itself names.
  std::function<void(const Table&, const ast::TableName&)> on_table = [](const Table&,
                                                                         const ast::TableName&) {};
  /// The function of the registry that a name from CREATE FUNCTION stands for. It throws if there can be
  /// none.
  std::function<std::optional<std::string>(const std::string& name)> resolve_declared_function;
  Macros macros;
  /// The locations of what a script finds in its folder.
  std::vector<std::string> added_files;
  std::vector<std::string> added_archives;
};

BoundQuery bind_query(const ast::Query& query, const BindContext& context);
/// Gives a folder's location, format and properties.
using DirectoryBinder = std::function<Table(const ast::Directory&)>;
/// Nothing if IF NOT EXISTS leaves nothing to do.
std::optional<BoundQuery> bind_insert(const ast::Insert& insert, const BindContext& context,
                                      const DirectoryBinder& bind_directory);

/// Throws if its body is no expression over its parameters.
void check_macro(const Macro& macro, const BindContext& context);

Schema result_schema(const BoundQuery& query);

/// Makes `query` write to `target`, casting its outputs to the types of the columns that they fill in order.
void write_to(InsertTarget target, BoundQuery& query, Span span);

/// These two throw kUnknownName, with a suggestion.
Database require_database(Catalog& catalog, const std::string& name, std::optional<Span> span);
Table require_table(Catalog& catalog, const ast::TableName& name, const std::string& current_database);
/// With the statement's time zone in the types of its columns.
Table in_local_zone(Table table, const FunctionRegistry& functions);

/// For each of the table's partition columns, its "column=value" folder if `spec` gives it a value.
std::vector<std::optional<std::string>> bind_partition_spec(const ast::PartitionSpec& spec,
                                                            const Table& table, const BindContext& context);

}  // namespace jaldi
