#include "planner/sql/script.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "planner/sql/lexer.h"
#include "runtime/hive_settings.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool begins_with_word(std::string_view statement, std::string_view word) {
  return statement.size() > word.size() && equals_ignoring_case(statement.substr(0, word.size()), word) &&
         is_space(statement[word.size()]);
}

/// The characters with which a comment can begin. In a command "/*" is part of a path, and to a program "--"
/// begins an option.
std::string_view comment_marks(std::string_view statement) {
  if (statement.starts_with('!')) return "";
  for (const std::string_view command : {"set", "dfs", "add", "list", "delete", "source"}) {
    if (begins_with_word(statement, command)) return "-";
  }
  return "-/";
}

struct SplitScript {
  std::vector<Span> statements;
  bool ends_inside = false;
};

SplitScript split_script(std::string_view script) {
  if (script.size() >= std::numeric_limits<std::int32_t>::max()) {
    throw Error(ErrorCode::kLimit, "the script is larger than 2 GiB");
  }
  std::vector<Span> statements;
  bool inside = false;
  std::string_view marks;
  std::size_t at = script.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  while (at < script.size()) {
    const char c = script[at];
    const bool may_be_comment = !inside || marks.find(c) != std::string_view::npos;
    const std::size_t comment_end = may_be_comment ? end_of_comment(script, at) : at;
    if (c == ';') {
      inside = false;
      ++at;
    } else if (is_space(c)) {
      ++at;
    } else if (comment_end != at && comment_end != std::string_view::npos) {
      at = comment_end;
    } else {
      if (!inside) {
        statements.push_back({.begin = static_cast<std::uint32_t>(at)});
        inside = true;
        marks = comment_marks(script.substr(at));
      }
      const std::size_t end = is_quote(c) ? end_of_quoted(script, at) : at + (c == '\\' ? 2 : 1);
      at = std::min(script.size(), std::max(end, comment_end));
      statements.back().end = static_cast<std::uint32_t>(at);
    }
  }
  return {std::move(statements), inside};
}

void mask(std::string& text, std::size_t begin, std::size_t end) {
  std::replace_if(text.data() + begin, text.data() + end, [](char c) { return c != '\n'; }, '*');
}

/// Hadoop once took "s3n://key:secret@bucket".
void mask_keys_in_uris(std::string& text) {
  for (const std::string_view scheme : {"s3://", "s3a://", "s3n://"}) {
    for (std::size_t at = text.find(scheme); at != std::string::npos; at = text.find(scheme, at + 1)) {
      const std::size_t end = text.find_first_of("@/'\"` \n", at + scheme.size());
      if (end != std::string::npos && text[end] == '@') mask(text, at + scheme.size(), end);
    }
  }
}

}  // namespace

std::string script_text(std::string_view bytes, std::string_view file) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    throw Error(ErrorCode::kInvalid, std::string(file) + ": the script is in UTF-16; save it as UTF-8");
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (!bytes.substr(at).starts_with("\r\n")) text += bytes[at] == '\r' ? '\n' : bytes[at];
  }
  return text;
}

std::vector<Span> split_statements(std::string_view script) { return split_script(script).statements; }

bool ends_inside_statement(std::string_view script) { return split_script(script).ends_inside; }

std::string mask_secrets(std::string_view script) {
  std::string masked(script);
  for (const Span span : split_statements(script)) {
    const std::string_view statement = script.substr(span.begin, span.end - span.begin);
    const std::size_t equals = statement.find('=');
    if (begins_with_word(statement, "set") && equals != std::string_view::npos &&
        is_secret(trim(statement.substr(0, equals)))) {
      mask(masked, span.begin + equals + 1, span.end);
    }
  }
  mask_keys_in_uris(masked);
  return masked;
}

}  // namespace jaldi
