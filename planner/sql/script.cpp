#include "planner/sql/script.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "planner/sql/lexer.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// What follows SET is not SQL, and "/*" there is part of a path.
bool is_set_command(std::string_view statement) {
  return statement.size() > 3 && equals_ignoring_case(statement.substr(0, 3), "set") &&
         is_space(statement[3]);
}

}  // namespace

std::vector<Span> split_statements(std::string_view script) {
  if (script.size() >= std::numeric_limits<std::int32_t>::max()) {
    throw Error(ErrorCode::kLimit, "the script is larger than 2 GiB");
  }
  std::vector<Span> statements;
  bool inside = false;
  bool in_set = false;
  std::size_t at = script.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  while (at < script.size()) {
    const char c = script[at];
    const std::size_t comment_end = in_set && c == '/' ? at : end_of_comment(script, at);
    if (c == ';') {
      inside = in_set = false;
      ++at;
    } else if (is_space(c)) {
      ++at;
    } else if (comment_end != at && comment_end != std::string_view::npos) {
      at = comment_end;
    } else {
      if (!inside) {
        statements.push_back({.begin = static_cast<std::uint32_t>(at)});
        inside = true;
        in_set = is_set_command(script.substr(at));
      }
      const std::size_t end = is_quote(c) ? end_of_quoted(script, at) : at + (c == '\\' ? 2 : 1);
      at = std::min(script.size(), std::max(end, comment_end));
      statements.back().end = static_cast<std::uint32_t>(at);
    }
  }
  return statements;
}

}  // namespace jaldi
