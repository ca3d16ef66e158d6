#pragma once

#include <initializer_list>

#include "planner/sql/ast_statement.h"
#include "planner/sql/lexer.h"
#include "planner/sql/limits.h"

namespace jaldi {

/// The parser's place in a statement. A phrase is keywords or symbols, in lower case and parted by single
/// spaces, such as "group by".
class TokenStream {
 public:
  explicit TokenStream(std::string_view sql) : sql_(sql), tokens_(tokenize(sql)) {}

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  const Token& next();
  [[nodiscard]] bool at(std::string_view phrase, std::size_t ahead = 0) const;
  [[nodiscard]] bool at_any(std::initializer_list<std::string_view> phrases, std::size_t ahead = 0) const;
  bool accept(std::string_view phrase);
  bool accept_any(std::initializer_list<std::string_view> phrases);
  void expect(std::string_view phrase);
  void expect_end() const;

  /// Whether the token is in backticks, or is a word that is not reserved.
  [[nodiscard]] bool at_name(std::size_t ahead = 0) const;
  /// `what` completes "expected ...".
  ast::Identifier name(std::string_view what);
  /// Reserved words too, for places where nothing but a name can stand.
  ast::Identifier any_name(std::string_view what);
  /// Adjacent strings are one.
  ast::Text string(std::string_view what);
  std::uint64_t whole_number(std::string_view what);

  /// One or more of what `parse_item` reads, parted by commas.
  template <typename Parse>
  auto list(Parse parse_item) {
    std::vector<decltype(parse_item(*this))> items;
    do {
      items.push_back(parse_item(*this));
    } while (accept(","));
    return items;
  }
  template <typename Parse>
  auto parenthesised_list(Parse parse_item) {
    expect("(");
    auto items = list(parse_item);
    expect(")");
    return items;
  }

  /// From the beginning of `start` to the end of the last token taken.
  [[nodiscard]] Span span_from(Span start) const;
  [[nodiscard]] std::string_view source(Span span) const;

  [[noreturn]] void fail(std::string_view expected) const;
  /// Throws kUnsupported if one of the phrases comes next, naming it, or `feature` if that is given.
  void refuse(std::initializer_list<std::string_view> phrases, std::string_view feature = {}) const;

  /// Every cycle in the grammar holds one of these.
  [[nodiscard]] NestingLevel nest() { return {depth_, kNestingLimit, peek().span}; }
  /// The height of the tallest expression so far, through which a subquery counts in the one that holds it.
  std::size_t& tallest_expression() { return tallest_expression_; }

 private:
  /// The number of tokens in the phrase if it comes next, else 0.
  [[nodiscard]] std::size_t match(std::string_view phrase, std::size_t ahead) const;

  std::string_view sql_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  std::size_t depth_ = 0;
  std::size_t tallest_expression_ = 0;
};

}  // namespace jaldi
