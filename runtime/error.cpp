#include "runtime/error.h"

#include <algorithm>
#include <numeric>

#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

// How much of a long line is shown on each side of the place.
constexpr std::size_t kContextBytes = 100;

std::size_t character_start(std::string_view text, std::size_t offset) {
  while (offset > 0 && offset < text.size() && !starts_character(text[offset])) --offset;
  return offset;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i <= to.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

Error::Error(ErrorCode code, std::string message, std::optional<Span> span, std::string hint)
    : code_(code), message_(std::move(message)), span_(span), hint_(std::move(hint)) {}

Error Error::located(Span span) const { return {code_, message_, span_.value_or(span), hint_}; }

std::string render_error(const Error& error, const SourceText& source) {
  const std::string name(source.name);
  const std::string hint = error.hint().empty() ? "" : " " + error.hint();
  if (!error.span())
    return (name.empty() ? "" : name + ": ") + error.what() + (hint.empty() ? "" : ";" + hint);

  const std::string_view text = source.text;
  const std::size_t begin = std::min<std::size_t>(error.span()->begin, text.size());
  const std::size_t line_begin = text.substr(0, begin).rfind('\n') + 1;
  const std::size_t line_end = std::min(text.find_first_of("\r\n", begin), text.size());
  const std::size_t line = source.first_line + std::ranges::count(text.substr(0, begin), '\n');
  const std::size_t column = count_characters(text.substr(line_begin, begin - line_begin)) + 1;

  const std::size_t shown_begin = character_start(text, begin - std::min(begin - line_begin, kContextBytes));
  const std::size_t shown_end =
      std::max(begin, character_start(text, std::min(line_end, begin + kContextBytes)));
  std::string shown(text.substr(shown_begin, shown_end - shown_begin));
  std::ranges::replace(shown, '\t', ' ');
  const std::size_t end = std::clamp<std::size_t>(error.span()->end, begin, shown_end);
  const std::string indent(count_characters(text.substr(shown_begin, begin - shown_begin)), ' ');
  const std::string marks(std::max<std::size_t>(1, count_characters(text.substr(begin, end - begin))), '^');
  return (name.empty() ? "" : name + ":") + std::to_string(line) + ":" + std::to_string(column) + ": " +
         error.what() + "\n  " + shown + "\n  " + indent + marks + hint;
}

std::string suggest_closest(std::string_view name, std::span<const std::string> candidates) {
  constexpr std::size_t kLongestName = 256;
  if (name.size() > kLongestName) return "";
  const std::string wanted = to_lower(name);
  const std::string* best = nullptr;
  std::size_t best_distance = std::clamp<std::size_t>(name.size() / 2, 1, 3) + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(wanted, to_lower(candidate));
    if (distance < best_distance && distance < name.size()) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best ? "did you mean '" + *best + "'?" : "";
}

void internal_error(std::string_view message) {
  throw Error(ErrorCode::kInternal, "internal error: " + std::string(message));
}

}  // namespace jaldi
