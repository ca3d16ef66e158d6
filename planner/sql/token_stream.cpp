#include "planner/sql/token_stream.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/text.h"

namespace jaldi {
namespace {

/// Only those of Hive's reserved words that would make the grammar ambiguous.
constexpr auto kReserved = std::to_array<std::string_view>(
    {"all",    "and",   "as",     "between",   "by",    "case",        "cast",  "cross",   "distinct",
     "else",   "end",   "except", "exists",    "false", "from",        "full",  "group",   "having",
     "in",     "inner", "insert", "intersect", "into",  "is",          "join",  "lateral", "left",
     "like",   "not",   "null",   "on",        "or",    "order",       "outer", "over",    "partition",
     "regexp", "right", "rlike",  "select",    "table", "tablesample", "then",  "true",    "union",
     "using",  "when",  "where",  "with"});
static_assert(std::ranges::is_sorted(kReserved));

constexpr std::size_t kLongestQuotedToken = 40;

std::string hint_for_name(const Token& found) {
  if (found.kind == TokenKind::kWord) return "a reserved word is a name only in backticks";
  return found.kind == TokenKind::kString ? "a name is quoted with backticks" : "";
}

}  // namespace

const Token& TokenStream::peek(std::size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& TokenStream::next() {
  const Token& token = peek();
  if (token.kind != TokenKind::kEnd) ++position_;
  return token;
}

std::size_t TokenStream::match(std::string_view phrase, std::size_t ahead) const {
  for (std::size_t count = 1;; ++count) {
    const Token& token = peek(ahead + count - 1);
    if (token.kind != TokenKind::kWord && token.kind != TokenKind::kSymbol) return 0;
    if (token.text.front() != phrase.front() || !phrase.starts_with(token.text)) return 0;
    if (phrase.size() == token.text.size()) return count;
    if (phrase[token.text.size()] != ' ') return 0;
    phrase.remove_prefix(token.text.size() + 1);
  }
}

bool TokenStream::at(std::string_view phrase, std::size_t ahead) const { return match(phrase, ahead) > 0; }

bool TokenStream::at_any(std::initializer_list<std::string_view> phrases, std::size_t ahead) const {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return at(phrase, ahead); });
}

bool TokenStream::accept(std::string_view phrase) {
  const std::size_t count = match(phrase, 0);
  position_ += count;
  return count > 0;
}

bool TokenStream::accept_any(std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return accept(phrase); });
}

void TokenStream::expect(std::string_view phrase) {
  if (!accept(phrase)) fail(phrase.size() == 1 ? "'" + std::string(phrase) + "'" : to_upper(phrase));
}

void TokenStream::expect_end() const {
  if (peek().kind != TokenKind::kEnd) fail("the end of the statement");
}

bool TokenStream::at_name(std::size_t ahead) const {
  const Token& token = peek(ahead);
  if (token.kind == TokenKind::kQuotedName) return true;
  return token.kind == TokenKind::kWord &&
         !std::ranges::binary_search(kReserved, std::string_view(token.text));
}

ast::Identifier TokenStream::name(std::string_view what) {
  if (!at_name()) fail(what);
  return any_name(what);
}

ast::Identifier TokenStream::any_name(std::string_view what) {
  const bool is_name = peek().kind == TokenKind::kWord || peek().kind == TokenKind::kQuotedName;
  if (!is_name || peek().text.empty()) fail(what);
  const Token& token = next();
  return {to_lower(token.text), token.span};
}

ast::Text TokenStream::string(std::string_view what) {
  if (peek().kind != TokenKind::kString) fail(std::string(what) + " in quotes");
  const Span start = peek().span;
  std::string value;
  while (peek().kind == TokenKind::kString) value += next().text;
  return {std::move(value), span_from(start)};
}

std::uint64_t TokenStream::whole_number(std::string_view what) {
  const std::string& text = peek().text;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (peek().kind != TokenKind::kNumber || error != std::errc() || end != text.data() + text.size())
    fail(what);
  next();
  return static_cast<std::uint64_t>(value);
}

Span TokenStream::span_from(Span start) const {
  return {start.begin, std::max(start.begin, position_ == 0 ? 0 : tokens_[position_ - 1].span.end)};
}

std::string_view TokenStream::source(Span span) const {
  return sql_.substr(span.begin, span.end - span.begin);
}

void TokenStream::fail(std::string_view expected) const {
  const Token& token = peek();
  const std::string text(source(token.span));
  std::string found = "found '" + text + "'";
  if (token.kind == TokenKind::kEnd) {
    found = "the statement ends here";
  } else if (is_quote(text.front())) {
    const bool fits = text.size() <= kLongestQuotedToken && text.find('\n') == std::string::npos;
    found = "found " + (fits ? text : "quoted text");
  }
  const bool wants_name = expected.ends_with("name") || expected.ends_with("alias");
  throw Error(ErrorCode::kSyntax, "expected " + std::string(expected) + ", but " + found, token.span,
              wants_name ? hint_for_name(token) : "");
}

void TokenStream::refuse(std::initializer_list<std::string_view> phrases, std::string_view feature) const {
  for (const std::string_view phrase : phrases) {
    if (const std::size_t count = match(phrase, 0)) {
      throw Error(ErrorCode::kUnsupported,
                  (feature.empty() ? to_upper(phrase) : std::string(feature)) + " is not supported",
                  Span{peek().span.begin, peek(count - 1).span.end});
    }
  }
}

}  // namespace jaldi
