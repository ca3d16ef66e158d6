#pragma once

#include "planner/session/session_state.h"

namespace jaldi {

/// The table that the statement describes, checked but not created. For CREATE TABLE AS, `query_columns` are
/// what the query yields.
Table define_table(const ast::CreateTable& create, SessionState& session, const Schema& query_columns = {});
Table define_view(const ast::CreateView& create, SessionState& session, const Schema& query_columns);

/// A CREATE TABLE statement from which define_table gives the same table.
std::string create_table_sql(const Table& table);

/// Throws kInvalid unless it is safe as the name of one visible folder. `kind` is "table" or "database".
void check_object_name(const std::string& name, std::string_view kind, Span span);

std::string bind_location(const ast::Text& location, const Settings& settings);

}  // namespace jaldi
