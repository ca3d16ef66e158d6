#include "engine/display_text.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdio>

namespace jaldi {
namespace {

constexpr std::string_view kReplacement = "\uFFFD";
constexpr std::string_view kEllipsis = "...";

struct Character {
  /// Negative for a byte that is not part of a character.
  utf8proc_int32_t code = -1;
  std::string_view bytes;
};

Character take_character(std::string_view& text) {
  Character character;
  const utf8proc_ssize_t length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                   std::ssize(text), &character.code);
  if (length < 0) character.code = -1;
  character.bytes = text.substr(0, std::max<utf8proc_ssize_t>(length, 1));
  text.remove_prefix(character.bytes.size());
  return character;
}

std::string spell_control(utf8proc_int32_t code) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  char text[16];
  std::snprintf(text, sizeof text, code < 0x80 ? "\\x%02X" : "\\u%04X", code);
  return text;
}

bool is_control(utf8proc_int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  // XML has no way to hold the last two.
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP || code == 0xFFFE || code == 0xFFFF;
}

/// How well a line ends between these two, which a space parts.
int rate_break(std::string_view before, std::string_view after) {
  const auto comes = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return after.starts_with(word); });
  };
  const bool comes_name = !after.empty() && after.front() >= 'a' && after.front() <= 'z';
  if (comes({"ON ", "WHERE ", "BY ", "LIMIT "}) || before.ends_with(';') ||
      (before.ends_with(')') && comes_name))
    return 2;
  return before.ends_with(',') || comes({"AND ", "OR "}) ? 1 : 0;
}

/// The space at which to end a line of at most `limit` bytes, or npos.
std::size_t find_break(std::string_view text, std::size_t limit) {
  std::size_t best = std::string_view::npos;
  int best_rating = 0;
  // A good break is not worth a line that is nearly empty.
  for (std::size_t space = limit / 4 + 1; space <= limit; ++space) {
    if (text[space] != ' ') continue;
    const int rating = rate_break(text.substr(0, space), text.substr(space + 1));
    if (rating < best_rating) continue;
    best = space;
    best_rating = rating;
  }
  return best;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = take_character(text);
    result += character.code < 0 ? kReplacement : character.bytes;
  }
  return result;
}

std::string visible(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string result;
  for (std::string_view rest = valid; !rest.empty();) {
    const Character character = take_character(rest);
    result += is_control(character.code) ? spell_control(character.code) : std::string(character.bytes);
  }
  return result;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += utf8proc_charwidth(take_character(text).code);
  return width;
}

std::string_view first_columns(std::string_view text, std::size_t width) {
  std::size_t bytes = 0;
  std::size_t used = 0;
  for (std::string_view rest = text; !rest.empty(); bytes = text.size() - rest.size()) {
    used += utf8proc_charwidth(take_character(rest).code);
    if (used > width) break;
  }
  return text.substr(0, bytes);
}

std::string shorten(std::string_view text, std::size_t width) {
  if (first_columns(text, width).size() == text.size()) return std::string(text);
  const std::string_view ellipsis = kEllipsis.substr(0, width);
  return std::string(first_columns(text, width - ellipsis.size())) + std::string(ellipsis);
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  for (std::size_t fits = 0; (fits = first_columns(text, width).size()) < text.size();) {
    const std::size_t space = find_break(text, fits);
    lines.emplace_back(text.substr(0, std::min(space, fits)));
    text.remove_prefix(space == std::string_view::npos ? fits : space + 1);
  }
  lines.emplace_back(text);
  return lines;
}

}  // namespace jaldi
