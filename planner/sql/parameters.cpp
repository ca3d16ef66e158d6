#include "planner/sql/parameters.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "planner/sql/lexer.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// With spaces in place of comments and of what quotes hold. The lexer cannot do that, because it would
/// stumble over variables and commands.
std::string skeleton_of(std::string_view script) {
  std::string skeleton = to_lower(script);
  for (std::size_t at = 0; at < script.size();) {
    const std::size_t end = std::min(
        script.size(), is_quote(script[at]) ? end_of_quoted(script, at) : end_of_comment(script, at));
    skeleton.replace(at, end - at, end - at, ' ');
    at = std::max(end, at + 1);
  }
  return skeleton;
}

/// Where the one row of an INSERT INTO ... VALUES lies, if that is the whole script and it has all the marks.
std::optional<Span> row_of_values(std::string_view skeleton) {
  const std::size_t end = skeleton.find_last_not_of(" \t\r\n;") + 1;
  if (end == 0 || skeleton[end - 1] != ')' || skeleton.find(';') < end) return std::nullopt;
  std::size_t begin = end;
  for (int depth = 0; begin > 0 && (depth > 0 || begin == end);) {
    --begin;
    depth += (skeleton[begin] == ')') - (skeleton[begin] == '(');
  }
  const std::string_view head = trim(skeleton.substr(0, begin));
  const bool suits = head.starts_with("insert") && trim(head.substr(6)).starts_with("into") &&
                     head.ends_with("values") && head.find_first_of('?') == std::string_view::npos &&
                     head.find("select") == std::string_view::npos;
  return suits ? std::optional(Span(begin, end)) : std::nullopt;
}

void append_filled(std::string_view text, std::string_view skeleton, const ParameterRow& row,
                   std::string& out) {
  const std::size_t marks = std::ranges::count(skeleton, '?');
  if (marks != row.size()) {
    throw Error(ErrorCode::kInvalid, "the statement has " + count_of(marks, "parameter") + ", but got " +
                                         count_of(row.size(), "value"));
  }
  auto value = row.begin();
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (skeleton[at] != '?') {
      out += text[at];
    } else {
      // The spaces keep a minus sign from beginning a comment.
      out += " " + absl::StrReplaceAll(*value++, {{"${", "$\\173"}}) + " ";
    }
  }
}

}  // namespace

std::string with_parameters(std::string_view script, std::span<const ParameterRow> rows) {
  const std::string skeleton = skeleton_of(script);
  const std::optional<Span> values = rows.size() > 1 ? row_of_values(skeleton) : std::nullopt;
  const std::size_t begin = values ? values->begin : 0, size = (values ? values->end : script.size()) - begin;
  std::string filled(script.substr(0, begin));
  for (const ParameterRow& row : rows) {
    if (&row != rows.data()) filled += values ? ",\n" : "\n;\n";
    append_filled(script.substr(begin, size), std::string_view(skeleton).substr(begin, size), row, filled);
  }
  return filled;
}

}  // namespace jaldi
