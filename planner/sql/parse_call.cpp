#include <algorithm>
#include <array>
#include <utility>

#include "operators/expression/expr.h"
#include "planner/sql/grammar.h"
#include "planner/sql/within_group.h"

namespace jaldi::grammar {
namespace {

using ast::Expression;

/// EXTRACT's fields, and the functions that they stand for.
constexpr auto kExtractFields = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"year", "year"},
    {"quarter", "quarter"},
    {"month", "month"},
    {"week", "weekofyear"},
    {"day", "day"},
    {"dayofweek", "dayofweek"},
    {"dow", "dayofweek"},
    {"hour", "hour"},
    {"minute", "minute"},
    {"second", "second"},
});

Expression extract(TokenStream& in, Span start) {
  const auto* field = std::ranges::find_if(kExtractFields, [&](const auto& f) { return in.at(f.first); });
  if (field == kExtractFields.end()) in.fail("a field such as YEAR, MONTH or DAY");
  in.next();
  in.expect("from");
  Expression value = expression(in);
  in.expect(")");
  return make_call(in, start, field->second, operands_of(std::move(value)));
}

/// TRIM(LEADING 'x' FROM s), from its first keyword on.
Expression trim_from(TokenStream& in, Span start) {
  const std::string& side = in.next().text;
  std::vector<Expression> operands;
  if (!in.at("from")) operands.push_back(expression(in));
  in.expect("from");
  operands.insert(operands.begin(), expression(in));
  in.expect(")");
  return make_call(in, start,
                   side == "both"      ? "trim"
                   : side == "leading" ? "ltrim"
                                       : "rtrim",
                   std::move(operands));
}

Expression argument(TokenStream& in) {
  const Span start = in.peek().span;
  if (std::optional<ast::Star> all = star(in)) return make_node(in, start, std::move(*all));
  return expression(in);
}

/// Also reads the words that stand for commas in SUBSTRING and TRIM, and the unit of FLOOR(x TO DAY).
std::vector<Expression> arguments(TokenStream& in, ast::Call& call) {
  std::string& name = call.name.text;
  if (in.at(")") || (name == "count" && !call.distinct && in.accept("*"))) return {};
  std::vector<Expression> operands = in.list(argument);
  if (operands.size() > 1) return operands;
  if ((name == "substring" || name == "substr") && in.accept("from")) {
    operands.push_back(expression(in));
    if (in.accept("for")) operands.push_back(expression(in));
  } else if (name == "trim" && in.accept("from")) {
    operands.insert(operands.begin(), expression(in));
  } else if (name == "floor" && in.accept("to")) {
    if (!in.at_any({"year", "quarter", "month", "week", "day", "hour", "minute", "second"}))
      in.fail("a unit such as YEAR, MONTH or DAY");
    name += "_" + in.next().text;
  }
  return operands;
}

/// What follows "FILTER (". Aggregates pass over rows whose first argument is NULL.
void apply_filter(TokenStream& in, Span start, std::vector<Expression>& operands) {
  in.expect("where");
  Expression condition = expression(in);
  in.expect(")");
  if (operands.empty())
    operands.push_back(make_node(in, start, ast::Literal{Value::boolean(true), TypeKind::kBoolean}));
  Expression& first = operands.front();
  first =
      make_call(in, start, calls::kCase,
                operands_of(std::move(condition), std::move(first), make_node(in, start, ast::Literal{})));
}

/// What follows "WITHIN GROUP (". It leaves the operands that ast::kWithinGroup describes.
void apply_group_order(TokenStream& in, Span start, ast::Call& call, std::vector<Expression>& operands) {
  in.expect("order by");
  std::vector<ast::OrderItem> keys = in.list(order_item);
  in.expect(")");
  std::string& name = call.name.text;
  const bool is_percentile = name == "percentile_cont" || name == "percentile_disc";
  const bool is_rank =
      name == "rank" || name == "dense_rank" || name == "percent_rank" || name == "cume_dist";
  if (!is_percentile && !is_rank) {
    throw Error(ErrorCode::kSyntax, "'" + name + "' takes no WITHIN GROUP", call.name.span,
                "percentile_cont, percentile_disc, rank, dense_rank, percent_rank and cume_dist do");
  }
  if (keys.size() != operands.size() || (is_percentile && keys.size() > 1)) {
    throw Error(ErrorCode::kSyntax,
                name + (is_rank ? " takes a value for each key" : " takes one fraction and one key") +
                    " of WITHIN GROUP",
                in.span_from(start));
  }
  const auto flag = [&](std::optional<bool> value) {
    return make_node(in, start, ast::Literal{value ? Value::boolean(*value) : Value(), TypeKind::kBoolean});
  };
  std::vector<Expression> values = std::exchange(operands, {});
  for (std::size_t i = 0; i < keys.size(); ++i) {
    operands.push_back(std::move(keys[i].value));
    operands.push_back(std::move(values[i]));
    operands.push_back(flag(keys[i].descending));
    if (is_rank) operands.push_back(flag(keys[i].nulls_first));
  }
  if (is_rank && in.at("over"))
    throw Error(ErrorCode::kUnsupported, name + " takes WITHIN GROUP or OVER, but not both", in.peek().span);
  if (is_rank) name += ast::kWithinGroup;
}

void null_treatment(TokenStream& in, ast::Call& call) {
  if (!in.accept("respect nulls")) call.ignore_nulls |= in.accept("ignore nulls");
}

}  // namespace

Expression function_call(TokenStream& in, Span start) {
  if (in.accept("extract (")) return extract(in, start);
  if (in.at("trim (") && in.at_any({"leading", "trailing", "both"}, 2)) {
    in.expect("trim (");
    return trim_from(in, start);
  }
  ast::Call call{in.any_name("a function name")};
  if (in.accept(".")) {
    call.name.text += "." + in.any_name("a function name").text;
    call.name.span = in.span_from(start);
  }
  in.expect("(");
  call.distinct = in.accept("distinct");
  if (!call.distinct) in.accept("all");
  std::vector<Expression> operands = arguments(in, call);
  null_treatment(in, call);
  in.expect(")");
  if (in.accept("within group (")) apply_group_order(in, start, call, operands);
  call.filtered = in.accept("filter (");
  if (call.filtered) apply_filter(in, start, operands);
  null_treatment(in, call);
  if (in.at("over")) {
    Expression called = make_node(in, start, std::move(call), std::move(operands));
    in.next();
    return window_specification(in, start, std::move(called));
  }
  if (call.ignore_nulls) in.fail("OVER");
  const auto type = simple_type(call.name.text);
  if (type && operands.size() == 1 && !call.distinct && !call.filtered)
    return make_node(in, start, ast::Cast{*type}, std::move(operands));
  return make_node(in, start, std::move(call), std::move(operands));
}

std::optional<ast::Star> star(TokenStream& in) {
  std::size_t ahead = 0;
  while (in.at_name(ahead) && in.at(".", ahead + 1)) ahead += 2;
  if (!in.at("*", ahead)) return std::nullopt;
  ast::Star node;
  while (!in.accept("*")) {
    node.qualifier += (node.qualifier.empty() ? "" : ".") + in.name("a table name").text;
    in.expect(".");
  }
  return node;
}

}  // namespace jaldi::grammar
