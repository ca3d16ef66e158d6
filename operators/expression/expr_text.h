#pragma once

#include <functional>
#include <string>

#include "operators/expression/expr.h"

namespace jaldi {

/// Readable HiveQL that binds to the same tree. `column_name` gives a column's name, unquoted.
std::string to_sql(const Expr& expr, const std::function<std::string(std::uint32_t)>& column_name);

/// A string literal that reads back as `text`.
std::string quote_string(std::string_view text);

/// In backticks, if it is not a plain word or is a reserved one.
std::string quote_name(std::string_view name);

}  // namespace jaldi
