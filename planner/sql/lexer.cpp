#include "planner/sql/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "operators/expression/text_parsing.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

constexpr std::size_t kUnclosed = std::string_view::npos;
constexpr std::array<std::string_view, 7> kLongSymbols{"<=>", "<=", ">=", "<>", "!=", "==", "||"};
constexpr std::string_view kShortSymbols = "()[],.:+-*/%&|^~<>=?";
constexpr std::array<std::string_view, 7> kNumberSuffixes{"", "y", "s", "l", "bd", "d", "f"};

bool is_word_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// The number that the first `digits` characters spell, if they are all digits of that base.
std::optional<std::uint32_t> leading_number(std::string_view text, std::size_t digits, int base) {
  if (text.size() < digits) return std::nullopt;
  std::uint32_t value = 0;
  const char* end = text.data() + digits;
  return std::from_chars(text.data(), end, value, base).ptr == end ? std::optional(value) : std::nullopt;
}

std::optional<std::uint32_t> unicode_escape(std::string_view text) {
  return text.starts_with("\\u") ? leading_number(text.substr(2), 4, 16) : std::nullopt;
}

void append_utf8(std::uint32_t code, std::string& out) {
  constexpr std::array<std::uint32_t, 4> kLeadBits{0x00, 0xC0, 0xE0, 0xF0};
  const int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  out += static_cast<char>(kLeadBits[trailing] | (code >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

/// Decodes the escape with which `text` begins, and returns its length.
std::size_t append_escape(std::string_view text, std::string& out) {
  if (const auto unit = unicode_escape(text)) {
    const auto low = unicode_escape(text.substr(6));
    if ((*unit & 0xFC00) == 0xD800 && low && (*low & 0xFC00) == 0xDC00) {
      append_utf8(0x10000 + ((*unit & 0x3FF) << 10) + (*low & 0x3FF), out);
      return 12;
    }
    // Java encodes half a surrogate pair as a question mark.
    append_utf8((*unit & 0xF800) == 0xD800 ? '?' : *unit, out);
    return 6;
  }
  if (const auto octal = leading_number(text.substr(1), 3, 8); octal && *octal < 0x80) {
    out += static_cast<char>(*octal);
    return 4;
  }
  switch (text[1]) {
    case '0': out += '\0'; break;
    case 'b': out += '\b'; break;
    case 'n': out += '\n'; break;
    case 'r': out += '\r'; break;
    case 't': out += '\t'; break;
    case 'Z': out += '\x1A'; break;
    case '%':  // These two keep their backslash, for LIKE.
    case '_': out += text.substr(0, 2); break;
    default: out += text[1];
  }
  return 2;
}

std::string unquote(std::string_view quoted) {
  const char quote = quoted.front();
  const std::string_view body = quoted.substr(1, quoted.size() - 2);
  std::string text;
  for (std::size_t at = 0; at < body.size();) {
    if (body[at] == '\\' && quote != '`') {
      at += append_escape(body.substr(at), text);
    } else {
      text += body[at];
      at += body[at] == quote ? 2 : 1;
    }
  }
  return text;
}

/// Converts the name in double quotes that begins at `at`, and gives its end.
std::size_t append_in_backticks(std::string_view sql, std::size_t at, std::string& out) {
  out += '`';
  for (++at; at < sql.size(); ++at) {
    if (sql[at] == '"' && sql.substr(++at, 1) != "\"") {
      out += '`';
      break;
    }
    out.append(sql[at] == '`' ? 2 : 1, sql[at]);
  }
  return at;
}

class Lexer {
 public:
  explicit Lexer(std::string_view sql) : sql_(sql) {}

  std::vector<Token> run() && {
    while (skip_space_and_comments()) read_token();
    at_ = tokens_.empty() ? 0 : tokens_.back().span.end;
    add(TokenKind::kEnd, "", at_);
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] char char_at(std::size_t at) const { return at < sql_.size() ? sql_[at] : '\0'; }
  [[nodiscard]] std::string_view text_to(std::size_t end) const { return sql_.substr(at_, end - at_); }
  [[nodiscard]] Span span_to(std::size_t end) const {
    return {static_cast<std::uint32_t>(at_), static_cast<std::uint32_t>(end)};
  }
  [[nodiscard]] std::size_t skip(std::size_t at, bool (*matches)(char)) const {
    while (matches(char_at(at))) ++at;
    return at;
  }

  void add(TokenKind kind, std::string text, std::size_t end) {
    tokens_.push_back({kind, std::move(text), span_to(end)});
    at_ = end;
  }

  bool skip_space_and_comments() {
    while (true) {
      at_ = skip(at_, is_space);
      const std::size_t end = end_of_comment(sql_, at_);
      if (end == kUnclosed) throw Error(ErrorCode::kSyntax, "this comment is never closed", span_to(at_ + 2));
      if (end == at_) return at_ < sql_.size();
      at_ = end;
    }
  }

  void read_token() {
    const char c = sql_[at_];
    if (is_quote(c)) return read_quoted();
    if (const auto end = end_of_number()) return add(TokenKind::kNumber, to_lower(text_to(*end)), *end);
    // DESCRIBE names the members of an ARRAY or a MAP so.
    for (const std::string_view member : {"$elem$", "$key$", "$value$"}) {
      if (c == '$' && sql_.substr(at_).starts_with(member))
        return add(TokenKind::kQuotedName, std::string(member), at_ + member.size());
    }
    if (is_word_character(c)) {
      const std::size_t end = skip(at_, is_word_character);
      return add(TokenKind::kWord, to_lower(text_to(end)), end);
    }
    for (const std::string_view symbol : kLongSymbols) {
      if (sql_.substr(at_).starts_with(symbol)) {
        return add(TokenKind::kSymbol, std::string(symbol), at_ + symbol.size());
      }
    }
    if (c == '!') return add(TokenKind::kWord, "not", at_ + 1);
    if (kShortSymbols.find(c) == std::string_view::npos) reject_character();
    add(TokenKind::kSymbol, std::string(1, c), at_ + 1);
  }

  void read_quoted() {
    const std::size_t end = end_of_quoted(sql_, at_);
    if (end == kUnclosed) throw Error(ErrorCode::kSyntax, "this quote is never closed", span_to(at_ + 1));
    add(sql_[at_] == '`' ? TokenKind::kQuotedName : TokenKind::kString, unquote(text_to(end)), end);
  }

  /// Nothing if a number does not begin here. Names may begin with digits, as in 2024_sales.
  [[nodiscard]] std::optional<std::size_t> end_of_number() const {
    std::size_t end = skip(at_, is_digit);
    if (end == at_ && !(char_at(end) == '.' && is_digit(char_at(end + 1)))) return std::nullopt;
    if (char_at(end) == '.') end = skip(end + 1, is_digit);
    if (char_at(end) == 'e' || char_at(end) == 'E') {
      const std::size_t digits = end + 1 + (char_at(end + 1) == '+' || char_at(end + 1) == '-');
      if (is_digit(char_at(digits))) end = skip(digits, is_digit);
    }
    const std::size_t word_end = skip(end, is_word_character);
    const std::string suffix = to_lower(sql_.substr(end, word_end - end));
    if (std::ranges::find(kNumberSuffixes, suffix) == kNumberSuffixes.end()) return std::nullopt;
    return word_end;
  }

  [[noreturn]] void reject_character() const {
    const std::size_t close = sql_.find('}', at_);
    if (sql_.substr(at_).starts_with("${") && close != std::string_view::npos) {
      throw Error(ErrorCode::kUnknownName, "variable " + std::string(text_to(close + 1)) + " has no value",
                  span_to(close + 1), "set it with --hivevar name=value or SET hivevar:name=value");
    }
    const std::size_t end = next_character(sql_, at_);
    if (text_to(end) == "\u00A0") {
      throw Error(ErrorCode::kSyntax, "unexpected no-break space (U+00A0)", span_to(end),
                  "replace it with a plain space");
    }
    const auto byte = static_cast<unsigned char>(sql_[at_]);
    const bool printable = end > at_ + 1 || (byte > ' ' && byte < 0x7F);
    throw Error(ErrorCode::kSyntax,
                printable ? "unexpected character '" + std::string(text_to(end)) + "'"
                          : "unexpected byte " + std::to_string(byte),
                span_to(end));
  }

  std::string_view sql_;
  std::size_t at_ = 0;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(std::string_view sql) { return Lexer(sql).run(); }

std::string with_backticks(std::string_view sql) {
  std::string result;
  for (std::size_t at = 0; at < sql.size();) {
    if (sql[at] == '"') {
      at = append_in_backticks(sql, at, result);
      continue;
    }
    const std::size_t end =
        is_quote(sql[at]) ? end_of_quoted(sql, at) : std::max(end_of_comment(sql, at), at + 1);
    result += sql.substr(at, end - at);
    at = end;
  }
  return result;
}

std::size_t end_of_quoted(std::string_view sql, std::size_t at) {
  const char quote = sql[at];
  for (++at; at < sql.size(); ++at) {
    const bool doubled = quote == '`' && sql.substr(at, 2) == "``";
    if (doubled || (sql[at] == '\\' && quote != '`')) {
      ++at;
    } else if (sql[at] == quote) {
      return at + 1;
    }
  }
  return kUnclosed;
}

std::size_t end_of_comment(std::string_view sql, std::size_t at) {
  const std::string_view start = sql.substr(at, 2);
  if (start == "--") return std::min(sql.find_first_of("\r\n", at), sql.size());
  if (start != "/*") return at;
  const std::size_t close = sql.find("*/", at + 2);
  return close == std::string_view::npos ? kUnclosed : close + 2;
}

}  // namespace jaldi
