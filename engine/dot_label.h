#pragma once

#include <string>
#include <string_view>

// Pieces of Graphviz's HTML-like labels.

namespace jaldi::dot_label {

/// Any bytes as text, in lines that are flush left and at most `width` characters long. Graphviz cannot lay
/// out boxes of any size, so what follows the first 40 lines is left out.
std::string text(std::string_view bytes, std::size_t width);

std::string bold(const std::string& html);
std::string coloured(std::string_view colour, const std::string& html);
std::string cell(std::string_view attributes, const std::string& html);
std::string row(const std::string& cells);
std::string table(std::string_view attributes, const std::string& rows);

}  // namespace jaldi::dot_label
