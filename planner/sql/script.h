#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.h"

namespace jaldi {

/// A script file's bytes without a byte order mark, and with "\n" for every line end, inside strings too.
/// Throws kInvalid, naming the file, for UTF-16.
std::string script_text(std::string_view bytes, std::string_view file);

/// The statements of a script, each without its semicolon and the comments and space around it.
/// An unclosed quote or comment runs to the end, for the lexer to report.
std::vector<Span> split_statements(std::string_view script);

/// Whether a statement has begun that no semicolon has ended yet.
bool ends_inside_statement(std::string_view script);

/// The script with a '*' for each byte of the keys and passwords that it sets, for showing.
std::string mask_secrets(std::string_view script);

}  // namespace jaldi
