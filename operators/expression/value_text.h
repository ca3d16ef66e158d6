#pragma once

#include <string>

#include "runtime/columns/batch.h"

namespace jaldi {

/// Appends one row as Hive's command line prints it: NULL as "NULL", nested values as JSON-like text.
void append_display_text(const Column& column, std::size_t row, std::string& out);

/// Appends text in double quotes, escaped as JSON asks.
void append_json_string(std::string_view text, std::string& out);

/// Appends each row as a line, with tabs between its values.
void append_display_rows(const Batch& rows, std::string& out);

/// Appends a primitive row that is not NULL as CAST to STRING gives it.
void append_cast_text(const Column& column, std::size_t row, std::string& out);

}  // namespace jaldi
