#include <algorithm>

#include "planner/sql/grammar.h"
#include "runtime/text.h"

namespace jaldi::grammar {
namespace {

ast::Identifier hint_argument(TokenStream& in) {
  const Span start = in.peek().span;
  std::string text;
  do {
    if (in.peek().kind == TokenKind::kEnd || in.peek().kind == TokenKind::kSymbol) in.fail("a table name");
    text += (text.empty() ? "" : ".") + to_lower(in.next().text);
  } while (in.accept("."));
  return {std::move(text), in.span_from(start)};
}

/// `body` is the text of a comment, which begins at `offset` of the statement.
std::vector<ast::Hint> hints_in(std::string_view body, std::uint32_t offset) {
  const auto placed = [&](Span span) { return Span{span.begin + offset, span.end + offset}; };
  std::vector<ast::Hint> hints;
  for (TokenStream in(body); in.peek().kind != TokenKind::kEnd; in.accept(",")) {
    const Span start = in.peek().span;
    ast::Hint& hint = hints.emplace_back(in.any_name("a hint").text);
    if (!in.accept("( )") && in.at("(")) hint.arguments = in.parenthesised_list(hint_argument);
    for (ast::Identifier& argument : hint.arguments) argument.span = placed(argument.span);
    hint.span = placed(in.span_from(start));
  }
  return hints;
}

}  // namespace

void add_hints(const TokenStream& in, std::vector<ast::Hint>& hints) {
  constexpr std::string_view kOpening = "/*+";
  const std::string_view before = in.source({0, in.peek().span.begin});
  for (std::uint32_t at = in.span_from({}).end; at < before.size();) {
    const auto end = static_cast<std::uint32_t>(std::max<std::size_t>(end_of_comment(before, at), at + 1));
    if (before.substr(at).starts_with(kOpening)) {
      const auto body = static_cast<std::uint32_t>(at + kOpening.size());
      try {
        std::ranges::move(hints_in(in.source({body, end - 2}), body), std::back_inserter(hints));
      } catch (const Error&) {
        // It is still a comment, so it cannot fail the statement.
        hints.push_back({.span = {at, end}});
      }
    }
    at = end;
  }
}

}  // namespace jaldi::grammar
