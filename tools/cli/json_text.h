#pragma once

#include <string>
#include <string_view>

#include "runtime/columns/column.h"

// Strict JSON, which Hive's own text for nested values is not. Each function appends to `out`.

namespace jaldi {

/// In quotes, with U+FFFD for bytes that are no UTF-8.
void append_json_text(std::string_view text, std::string& out);

/// Dates, times, NaN, the infinities and a map's keys become strings, and BINARY becomes Base64.
void append_json_value(const Column& column, std::size_t row, std::string& out);

}  // namespace jaldi
