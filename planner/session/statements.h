#pragma once

#include <functional>

#include "planner/session/session.h"
#include "planner/session/session_state.h"

// One execute() for each kind of statement.

namespace jaldi {

struct StatementContext {
  SessionState& session;
  StatementListener& listener;
  /// Reports the error's text and place, and lets the statement go on.
  std::function<void(const Error&)> warn;

  /// Gives the statement a result of STRING columns.
  void yield(const std::vector<std::string>& columns,
             const std::vector<std::vector<std::string>>& rows) const;
  void yield_column(const std::string& column, const std::vector<std::string>& values) const;
};

// query_statements.cpp
void execute(const ast::QueryPointer& query, const StatementContext& context);
void execute(const ast::Insert& insert, const StatementContext& context);
void execute(const ast::Explain& explain, const StatementContext& context);
void create_table_as(const ast::CreateTable& create, const StatementContext& context);
/// Throws kUnsupported for a statement that moves no rows.
proto::DagFile plan_statement(const ast::Statement& statement, SessionState& session);

// ddl/table_statements.cpp
void execute(const ast::CreateTable& create, const StatementContext& context);
void execute(const ast::DropTable& drop, const StatementContext& context);
void execute(const ast::RenameTable& rename, const StatementContext& context);
void execute(const ast::Truncate& truncate, const StatementContext& context);
/// Throws unless the table's name is free and its folder is safe to own.
void check_new_table(const Table& table, std::optional<Span> span, SessionState& session);
void add_table(const Table& table, SessionState& session);
/// As DROP TABLE does, for those that have a LOCATION of their own. The others go with the session's folder.
void drop_temporary_tables(SessionState& session);

// ddl/view_statements.cpp, alter_statement.cpp, load_statement.cpp and repair_statement.cpp
void execute(const ast::CreateView& create, const StatementContext& context);
void execute(const ast::AlterTable& statement, const StatementContext& context);
void execute(const ast::LoadData& load, const StatementContext& context);
void execute(const ast::RepairTable& repair, const StatementContext& context);

// ddl/database_statements.cpp
void execute(const ast::CreateDatabase& create, const StatementContext& context);
void execute(const ast::AlterDatabase& alter, const StatementContext& context);
void execute(const ast::DropDatabase& drop, const StatementContext& context);
void execute(const ast::Use& use, const StatementContext& context);

// ddl/partition_statements.cpp
void execute(const ast::AddPartitions& add, const StatementContext& context);
void execute(const ast::DropPartitions& drop, const StatementContext& context);
void execute(const ast::RenamePartition& rename, const StatementContext& context);
void execute(const ast::ExchangePartitions& exchange, const StatementContext& context);

// ddl/upkeep_statements.cpp
void execute(const ast::Analyze& analyze, const StatementContext& context);
void execute(const ast::UpdateStatistics& update, const StatementContext& context);
void execute(const ast::Concatenate& concatenate, const StatementContext& context);

// ddl/show_statements.cpp
void execute(const ast::ShowDatabases& show, const StatementContext& context);
void execute(const ast::ShowTables& show, const StatementContext& context);
void execute(const ast::ShowPartitions& show, const StatementContext& context);
void execute(const ast::ShowColumns& show, const StatementContext& context);
void execute(const ast::ShowProperties& show, const StatementContext& context);
void execute(const ast::ShowCreateTable& show, const StatementContext& context);
void execute(const ast::ShowCreateDatabase& show, const StatementContext& context);
void execute(const ast::ShowFunctions& show, const StatementContext& context);
std::vector<std::string> lines_of(const std::string& text);

// ddl/describe_statement.cpp
void execute(const ast::Describe& describe, const StatementContext& context);
void execute(const ast::DescribeDatabase& describe, const StatementContext& context);

// function_statements.cpp
void execute(const ast::DescribeFunction& describe, const StatementContext& context);

}  // namespace jaldi
