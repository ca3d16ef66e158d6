#include "engine/dot_label.h"

#include <ranges>

#include "engine/display_text.h"

namespace jaldi::dot_label {
namespace {

constexpr std::size_t kMostLines = 40;

std::string escaped_line(std::string_view line) {
  std::string html = line.empty() ? " " : "";  // Graphviz refuses an element with no text in it.
  for (const char byte : line) {
    switch (byte) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      case ']': html += "&#93;"; break;
      case '\\': html += "\\\\"; break;  // Graphviz would expand \N and its like.
      default: html += byte;
    }
  }
  return html + R"(<br align="left"/>)";
}

std::string element(const std::string& name, std::string_view attributes, const std::string& html) {
  return "<" + name + (attributes.empty() ? "" : " ") + std::string(attributes) + ">" + html + "</" + name +
         ">";
}

}  // namespace

std::string text(std::string_view bytes, std::size_t width) {
  std::string html;
  std::size_t lines = 0;
  for (const auto paragraph : std::views::split(bytes, '\n')) {
    for (const std::string& line : wrap(visible({paragraph.begin(), paragraph.end()}), width)) {
      if (lines++ == kMostLines) return html + escaped_line("...");
      html += escaped_line(line);
    }
  }
  return html.empty() ? escaped_line("") : html;
}

std::string bold(const std::string& html) { return element("b", "", html); }

std::string coloured(std::string_view colour, const std::string& html) {
  return element("font", "color=\"" + std::string(colour) + "\"", html);
}

std::string cell(std::string_view attributes, const std::string& html) {
  return element("td", attributes, html);
}

std::string row(const std::string& cells) { return element("tr", "", cells); }

std::string table(std::string_view attributes, const std::string& rows) {
  return element("table", attributes, rows);
}

}  // namespace jaldi::dot_label
