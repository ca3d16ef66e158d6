#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.h"

namespace jaldi {

enum class TokenKind : std::uint8_t {
  kWord,        ///< A keyword or a name; its text is in lower case.
  kQuotedName,  ///< Its text is what the backticks hold.
  kString,      ///< Its text has the escapes decoded.
  kNumber,      ///< Its text is in lower case, suffix included.
  kSymbol,
  kEnd,
};

struct Token {
  TokenKind kind;
  std::string text;
  Span span;
};

/// The last token is kEnd. Comments and hints are left out. Throws kSyntax.
std::vector<Token> tokenize(std::string_view sql);

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_quote(char c) { return c == '\'' || c == '"' || c == '`'; }

/// With each "name" turned into `name`, for those who quote names as the SQL standard does.
std::string with_backticks(std::string_view sql);

/// Just past the quoted text that begins at `at`; npos if it is not closed.
std::size_t end_of_quoted(std::string_view sql, std::size_t at);
/// Just past the comment that begins at `at`; `at` if none does, and npos if it is not closed.
std::size_t end_of_comment(std::string_view sql, std::size_t at);

}  // namespace jaldi
