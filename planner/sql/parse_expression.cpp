#include <algorithm>
#include <array>
#include <utility>

#include "operators/expression/expr.h"
#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

using ast::Expression;

/// Hive's, from the loosest.
enum Precedence {
  kOr,
  kAnd,
  kNot,
  kIs,
  kEquality,
  kComparison,
  kBitOr,
  kBitAnd,
  kConcatenation,
  kSum,
  kProduct,
  kBitXor,
  kPrefix,
};

struct BinaryOperator {
  std::string_view phrase;
  Precedence precedence;
  std::string_view function;
  bool negated = false;
  /// A chain of it is one call.
  bool flat = false;
};

constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({
    {.phrase = "or", .precedence = kOr, .function = calls::kOr, .flat = true},
    {.phrase = "and", .precedence = kAnd, .function = calls::kAnd, .flat = true},
    {"=", kEquality, calls::kEqual},
    {"==", kEquality, calls::kEqual},
    {"<>", kEquality, calls::kNotEqual},
    {"!=", kEquality, calls::kNotEqual},
    {"<=>", kEquality, calls::kNullSafeEqual},
    {"is not distinct from", kEquality, calls::kNullSafeEqual},
    {"is distinct from", kEquality, calls::kNullSafeEqual, true},
    {"<", kComparison, calls::kLess},
    {"<=", kComparison, calls::kLessEqual},
    {">", kComparison, calls::kGreater},
    {">=", kComparison, calls::kGreaterEqual},
    {"like", kComparison, calls::kLike},
    {"not like", kComparison, calls::kLike, true},
    {"rlike", kComparison, "rlike"},
    {"not rlike", kComparison, "rlike", true},
    {"regexp", kComparison, "rlike"},
    {"not regexp", kComparison, "rlike", true},
    {"|", kBitOr, "|"},
    {"&", kBitAnd, "&"},
    {.phrase = "||", .precedence = kConcatenation, .function = "concat", .flat = true},
    {"+", kSum, calls::kAdd},
    {"-", kSum, calls::kSubtract},
    {"*", kProduct, calls::kMultiply},
    {"/", kProduct, calls::kDivide},
    {"%", kProduct, calls::kModulo},
    {"div", kProduct, "div"},
    {"^", kBitXor, "^"},
});

constexpr auto kOppositeComparisons = std::to_array<std::pair<std::string_view, std::string_view>>({
    {calls::kEqual, calls::kNotEqual},
    {calls::kNotEqual, calls::kEqual},
    {calls::kLess, calls::kGreaterEqual},
    {calls::kGreaterEqual, calls::kLess},
    {calls::kGreater, calls::kLessEqual},
    {calls::kLessEqual, calls::kGreater},
});

Expression binding_from(TokenStream& in, int loosest);

Expression negate_if(bool negated, TokenStream& in, Expression value) {
  if (!negated) return value;
  const Span start = value.span;
  return make_call(in, start, calls::kNot, operands_of(std::move(value)));
}

Expression with_subscripts_and_fields(TokenStream& in, Expression value) {
  const Span start = value.span;
  while (true) {
    if (in.accept("[")) {
      Expression index = expression(in);
      in.expect("]");
      value = make_call(in, start, calls::kSubscript, operands_of(std::move(value), std::move(index)));
    } else if (in.accept(".")) {
      const ast::Identifier field = in.any_name("a field name");
      Expression name = make_node(in, field.span, ast::Literal{Value::string(field.text), TypeKind::kString});
      value = make_call(in, start, calls::kField, operands_of(std::move(value), std::move(name)));
    } else {
      return value;
    }
  }
}

Expression prefixed(TokenStream& in) {
  const Span start = in.peek().span;
  if (in.at("-") && in.peek(1).kind == TokenKind::kNumber) {
    in.next();
    ast::Literal negative = number(in.next(), /*negative=*/true);
    return with_interval_unit(in, start, make_node(in, start, std::move(negative)));
  }
  if (!in.at_any({"not", "-", "~", "+"})) return with_subscripts_and_fields(in, primary(in));
  const NestingLevel level = in.nest();
  if (in.accept("not")) return make_call(in, start, calls::kNot, operands_of(binding_from(in, kNot)));
  if (in.accept("+")) return prefixed(in);
  const std::string_view function = in.next().text == "-" ? calls::kNegate : "~";
  return make_call(in, start, function, operands_of(prefixed(in)));
}

/// From ANY, SOME or ALL on.
Expression quantified(TokenStream& in, Expression left, const BinaryOperator& op) {
  const Span start = left.span;
  std::vector<Expression> operands = operands_of(std::move(left));
  const Token& quantifier = in.next();
  const bool all = quantifier.text == "all";
  if (op.function == calls::kLike) {
    std::ranges::move(in.parenthesised_list(expression), std::back_inserter(operands));
    return negate_if(op.negated, in, make_node(in, start, ast::LikeList{all}, std::move(operands)));
  }
  const auto* pair =
      std::ranges::find_if(kOppositeComparisons, [&](const auto& p) { return p.first == op.function; });
  if (pair == kOppositeComparisons.end())
    throw Error(ErrorCode::kSyntax, "ANY, SOME and ALL follow only =, <>, <, <=, >, >= and LIKE",
                quantifier.span);
  const ast::Subquery any{ast::Subquery::Kind::kAny, all ? pair->second : pair->first};
  return negate_if(all, in, subquery(in, start, any, std::move(operands)));
}

Expression binary(TokenStream& in, Expression left, const BinaryOperator& op) {
  const Span start = left.span;
  in.expect(op.phrase);
  if (in.at_any({"any (", "some (", "all ("})) return quantified(in, std::move(left), op);
  std::vector<Expression> operands = operands_of(std::move(left));
  do {
    operands.push_back(binding_from(in, op.precedence + 1));
  } while (op.flat && in.accept(op.phrase));
  if (op.function == calls::kLike && in.peek(1).kind == TokenKind::kString) in.refuse({"escape"});
  return negate_if(op.negated, in, make_call(in, start, op.function, std::move(operands)));
}

Expression is_test(TokenStream& in, Expression value) {
  const Span start = value.span;
  const bool negated = in.accept("not");
  if (in.accept_any({"null", "unknown"})) {
    return make_call(in, start, negated ? calls::kIsNotNull : calls::kIsNull, operands_of(std::move(value)));
  }
  if (!in.at_any({"true", "false"})) in.fail("NULL, TRUE, FALSE or DISTINCT FROM");
  auto operands = operands_of(std::move(value), primary(in));
  return negate_if(negated, in, make_call(in, start, calls::kNullSafeEqual, std::move(operands)));
}

Expression between_or_in(TokenStream& in, Expression value) {
  const Span start = value.span;
  std::vector<Expression> operands = operands_of(std::move(value));
  if (in.accept("between")) {
    operands.push_back(binding_from(in, kBitOr));
    in.expect("and");
    operands.push_back(binding_from(in, kBitOr));
    return make_node(in, start, ast::Between{}, std::move(operands));
  }
  in.expect("in");
  if (at_parenthesised_query(in))
    return subquery(in, start, {ast::Subquery::Kind::kAny, calls::kEqual}, std::move(operands));
  std::ranges::move(in.parenthesised_list(expression), std::back_inserter(operands));
  const auto lists = [&](bool (Type::*is_kind)() const) {
    return std::any_of(operands.begin() + 1, operands.end(), [&](const Expression& member) {
      return member.as<ast::Literal>() && (member.as<ast::Literal>()->type.*is_kind)();
    });
  };
  if (lists(&Type::is_text) && lists(&Type::is_numeric))
    return make_node(in, start, ast::MixedList{}, std::move(operands));
  return make_call(in, start, calls::kIn, std::move(operands));
}

/// An expression whose operators outside parentheses all bind at least as tightly as `loosest`.
Expression binding_from(TokenStream& in, int loosest) {
  Expression left = prefixed(in);
  while (!in.at_any({",", ")"})) {
    const auto* op = std::ranges::find_if(kBinaryOperators, [&](const auto& o) { return in.at(o.phrase); });
    if (op != kBinaryOperators.end()) {
      if (op->precedence < loosest) break;
      left = binary(in, std::move(left), *op);
    } else if (loosest <= kIs && in.accept("is")) {
      left = is_test(in, std::move(left));
    } else if (loosest <= kComparison && in.at_any({"between", "in", "not between", "not in"})) {
      const bool negated = in.accept("not");
      left = negate_if(negated, in, between_or_in(in, std::move(left)));
    } else {
      break;
    }
  }
  return left;
}

/// At most how often binding repeats one of the node's operands.
std::size_t copies_of(const Expression& operand, const Expression& node) {
  const bool is_first = &operand == node.operands.data();
  if (node.as<ast::LikeList>()) return is_first ? node.operands.size() : 2;
  if (!is_first) return 1;
  if (node.as<ast::Between>() || node.as<ast::MixedList>()) return 2;
  if (node.as<ast::Subquery>()) return 3;
  if (node.as<ast::SimpleCase>()) return node.operands.size() / 2;
  const auto* call = node.as<ast::Call>();
  return call && call->name.text == calls::kIn && operand.is_row() ? node.operands.size() : 1;
}

}  // namespace

Expression expression(TokenStream& in) {
  const NestingLevel level = in.nest();
  return binding_from(in, kOr);
}

Expression make_node(TokenStream& in, Span start, Expression::Node node, std::vector<Expression> operands) {
  Expression made{std::move(node), std::move(operands), in.span_from(start)};
  for (const Expression& operand : made.operands) {
    made.height = std::max(made.height, operand.height + 1);
    made.size += operand.size * copies_of(operand, made);
  }
  if (made.as<ast::Subquery>()) made.height = std::max(made.height, in.tallest_expression() + 1);
  if (const auto* name = made.as<ast::ColumnName>()) made.height = name->parts.size();
  kExpressionHeightLimit.check(made.height, made.span);
  kExpressionSizeLimit.check(made.size, made.span);
  in.tallest_expression() = std::max(in.tallest_expression(), made.height);
  return made;
}

Expression make_call(TokenStream& in, Span start, std::string_view name, std::vector<Expression> operands) {
  return make_node(in, start, ast::Call{{std::string(name), in.span_from(start)}}, std::move(operands));
}

}  // namespace jaldi::grammar
