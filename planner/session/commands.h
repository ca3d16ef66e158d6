#pragma once

#include "planner/session/statements.h"
#include "planner/sql/commands.h"

// One execute() for each kind of command, but for SOURCE, EXECUTE and QUIT, which steer the script itself.

namespace jaldi {

// setting_statements.cpp
void execute(const command::Set& set, const StatementContext& context);
void execute(const command::Reset& reset, const StatementContext& context);

// dfs_command.cpp
void execute(const command::Dfs& dfs, const StatementContext& context);

// resource_commands.cpp
void execute(const command::Resource& resource, const StatementContext& context);

// function_statements.cpp
void execute(const command::CreateMacro& create, const StatementContext& context);
void execute(const command::DropMacro& drop, const StatementContext& context);

// prepared_queries.cpp
void execute(const command::Prepare& prepare, const StatementContext& context);
/// The text of the query, with the values in place of its parameters.
std::string query_of(const command::Execute& call, const SessionState& session);

// java_functions.cpp
void execute(const command::CreateFunction& create, const StatementContext& context);
void execute(const command::DropFunction& drop, const StatementContext& context);

}  // namespace jaldi
