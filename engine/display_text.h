#pragma once

#include <string>
#include <string_view>
#include <vector>

// Makes any bytes fit to be shown. Widths count a terminal's columns.

namespace jaldi {

/// With U+FFFD for each byte that is not part of a character.
std::string valid_utf8(std::string_view text);

/// Valid UTF-8 on one line, with control characters spelled as in C.
std::string visible(std::string_view text);

// These take visible text.

std::size_t width_of(std::string_view text);
/// The longest beginning that is no wider than `width`.
std::string_view first_columns(std::string_view text, std::size_t width);
/// Ends in "..." if it was wider than `width`.
std::string shorten(std::string_view text, std::size_t width);
/// Lines no wider than `width`, which is at least 2. They break between clauses or words where they can.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

}  // namespace jaldi
