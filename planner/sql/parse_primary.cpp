#include <algorithm>
#include <utility>

#include "operators/expression/expr.h"
#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

using ast::Expression;

Expression string_literal(TokenStream& in) {
  ast::Text text = in.string("a value");
  return make_node(in, text.span, ast::Literal{Value::string(std::move(text.value)), TypeKind::kString});
}

Expression case_expression(TokenStream& in, Span start) {
  std::vector<Expression> operands;
  const bool simple = !in.at("when");
  if (simple) operands.push_back(expression(in));
  do {
    in.expect("when");
    operands.push_back(expression(in));
    in.expect("then");
    operands.push_back(expression(in));
  } while (in.at("when"));
  operands.push_back(in.accept("else") ? expression(in) : make_node(in, start, ast::Literal{}));
  in.expect("end");
  if (simple) return make_node(in, start, ast::SimpleCase{}, std::move(operands));
  return make_call(in, start, calls::kCase, std::move(operands));
}

Expression cast(TokenStream& in, Span start) {
  in.expect("(");
  Expression value = expression(in);
  in.expect("as");
  const Type type = data_type(in);
  if (in.accept("format")) {
    Expression pattern = expression(in);
    in.expect(")");
    Expression wanted =
        make_node(in, start, ast::Cast{type}, operands_of(make_node(in, start, ast::Literal{})));
    return make_call(in, start, "cast_format",
                     operands_of(std::move(value), std::move(pattern), std::move(wanted)));
  }
  in.expect(")");
  return make_node(in, start, ast::Cast{type}, operands_of(std::move(value)));
}

Expression parenthesised(TokenStream& in, Span start) {
  if (at_parenthesised_query(in)) return subquery(in, start, {ast::Subquery::Kind::kScalar});
  std::vector<Expression> values = in.parenthesised_list(expression);
  if (values.size() > 1) return make_node(in, start, ast::Row{}, std::move(values));
  values.front().span = in.span_from(start);
  return std::move(values.front());
}

Expression column_name(TokenStream& in, Span start) {
  ast::ColumnName name{{in.name("an expression")}};
  while (in.accept(".")) name.parts.push_back(in.any_name("a column name"));
  return make_node(in, start, std::move(name));
}

Expression typed_literal(TokenStream& in, Span start) {
  const ast::Cast cast{.type = *simple_type(in.next().text), .is_literal = true};
  return make_node(in, start, cast, operands_of(string_literal(in)));
}

Expression interval(TokenStream& in, Span start) {
  const NestingLevel level = in.nest();
  const bool negative = in.accept("-");
  Expression amount;
  if (in.peek().kind == TokenKind::kNumber) {
    amount = make_node(in, start, number(in.next(), negative));
  } else if (negative) {
    in.fail("a number");
  } else {
    amount = in.at("(") ? parenthesised(in, in.peek().span) : string_literal(in);
  }
  if (!at_interval_unit(in)) in.fail("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND");
  return with_interval_unit(in, start, std::move(amount));
}

bool at_interval(const TokenStream& in) {
  const TokenKind amount = in.peek(1).kind;
  return in.at("interval") && (amount == TokenKind::kString || amount == TokenKind::kNumber ||
                               in.at("(", 1) || (in.at("-", 1) && at_interval_unit(in, 3)));
}

Expression keyword_or_name(TokenStream& in, Span start) {
  if (in.accept("null")) return make_node(in, start, ast::Literal{});
  if (in.at_any({"true", "false"})) {
    return make_node(in, start, ast::Literal{Value::boolean(in.next().text == "true"), TypeKind::kBoolean});
  }
  if (in.accept("case")) return case_expression(in, start);
  if (in.accept("cast")) return cast(in, start);
  if (in.accept("exists")) return subquery(in, start, {ast::Subquery::Kind::kExists});
  if (in.at_any({"date", "timestamp", "timestamplocaltz"}) && in.peek(1).kind == TokenKind::kString) {
    return typed_literal(in, start);
  }
  if (at_interval(in)) {
    in.next();
    return interval(in, start);
  }
  if (in.at("(", 1) && (in.at_name() || in.at_any({"left", "right", "like", "rlike", "regexp"}))) {
    return function_call(in, start);
  }
  if (in.at(".", 1) && in.at("(", 3) && in.at_name()) return function_call(in, start);
  if (std::optional<ast::Literal> text = string_with_charset(in))
    return make_node(in, start, std::move(*text));
  if (in.at_any({"current_date", "current_timestamp"})) return make_call(in, start, in.next().text, {});
  return column_name(in, start);
}

}  // namespace

Expression primary(TokenStream& in) {
  const Span start = in.peek().span;
  switch (in.peek().kind) {
    case TokenKind::kNumber:
      return with_interval_unit(in, start, make_node(in, start, number(in.next(), /*negative=*/false)));
    case TokenKind::kString: return with_interval_unit(in, start, string_literal(in));
    default: break;
  }
  if (!in.at("(")) return keyword_or_name(in, start);
  Expression value = parenthesised(in, start);
  if (!value.as<ast::Literal>()) return value;
  return with_interval_unit(in, start, std::move(value));
}

Expression subquery(TokenStream& in, Span start, ast::Subquery node, std::vector<Expression> operands) {
  const std::size_t tallest_outside = std::exchange(in.tallest_expression(), 0);
  in.expect("(");
  node.query = query(in);
  in.expect(")");
  Expression made = make_node(in, start, std::move(node), std::move(operands));
  in.tallest_expression() = std::max(tallest_outside, made.height);
  return made;
}

}  // namespace jaldi::grammar
