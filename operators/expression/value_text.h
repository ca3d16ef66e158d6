#pragma once

#include <string>

#include "runtime/columns/batch.h"

namespace jaldi {

class TimeZone;

/// The zone of a TIMESTAMP WITH LOCAL TIME ZONE. Valid until this thread asks for another.
const TimeZone& zone_of(const Type& type);

/// Appends one row as Hive's command line prints it: NULL as "NULL", nested values as JSON-like text.
void append_display_text(const Column& column, std::size_t row, std::string& out);

/// Appends text in double quotes, escaped as JSON asks.
void append_json_string(std::string_view text, std::string& out);

/// Appends each row as a line, with tabs between its values.
void append_display_rows(const Batch& rows, std::string& out);

/// Appends a row as Java's toString gives it: "[1, null]" for an array or struct, and "{a=1}" for a map.
void append_java_text(const Column& column, std::size_t row, std::string& out);

/// Appends a row that is not NULL as CAST to STRING gives it.
void append_cast_text(const Column& column, std::size_t row, std::string& out);

}  // namespace jaldi
