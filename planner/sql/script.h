#pragma once

#include <string_view>
#include <vector>

#include "runtime/error.h"

namespace jaldi {

/// The statements of a script, each without its semicolon and the comments and space around it.
/// An unclosed quote or comment runs to the end, for the lexer to report.
std::vector<Span> split_statements(std::string_view script);

}  // namespace jaldi
