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

// table_statements.cpp
void execute(const ast::CreateTable& create, const StatementContext& context);
void execute(const ast::CreateView& create, const StatementContext& context);
void execute(const ast::DropTable& drop, const StatementContext& context);
/// Throws unless the table's name is free and its folder is safe to own.
void check_new_table(const Table& table, std::optional<Span> span, SessionState& session);
void add_table(const Table& table, SessionState& session);
/// With their files, unless they are external. It checks them all before it drops any.
void drop_tables(std::span<const Table> tables, SessionState& session);

// database_statements.cpp
void execute(const ast::CreateDatabase& create, const StatementContext& context);
void execute(const ast::DropDatabase& drop, const StatementContext& context);
void execute(const ast::Use& use, const StatementContext& context);

// partition_statements.cpp
void execute(const ast::AddPartitions& add, const StatementContext& context);
void execute(const ast::RepairTable& repair, const StatementContext& context);
void execute(const ast::ShowPartitions& show, const StatementContext& context);

// load_statement.cpp
void execute(const ast::LoadData& load, const StatementContext& context);

// show_statements.cpp
void execute(const ast::ShowDatabases& show, const StatementContext& context);
void execute(const ast::ShowTables& show, const StatementContext& context);
void execute(const ast::Describe& describe, const StatementContext& context);
void execute(const ast::ShowFunctions& show, const StatementContext& context);

// function_statements.cpp
void execute(const ast::DescribeFunction& describe, const StatementContext& context);

}  // namespace jaldi
