#pragma once

#include <string_view>

#include "planner/sql/ast_statement.h"

// Each of these reads all of `sql`, and throws kSyntax, kUnsupported or kLimit with a span into it.

namespace jaldi {

class Settings;

ast::Statement parse_statement(std::string_view sql);
/// Reads double quotes as hive.support.quoted.identifiers says.
ast::Statement parse_statement(std::string_view sql, const Settings& settings);
ast::QueryPointer parse_query(std::string_view sql);
/// "expression [AS name]", where the name keeps its letter case.
ast::SelectItem parse_named_expression(std::string_view sql);

}  // namespace jaldi
