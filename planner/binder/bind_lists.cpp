#include <algorithm>

#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "planner/binder/expression_binder.h"

namespace jaldi::binding {
namespace {

// From this many rows on, an IN list for each member spares most rows the comparison with every one.
constexpr std::size_t kLongRowList = 8;

}  // namespace

Expr ExpressionBinder::bind_node(const ast::LikeList& like, const ast::Expression& expression) {
  const std::vector<Expr> operands = bind_operands(expression);
  const Expr value = computed_once(operands.front(), expression.span);
  std::vector<Expr> matches;
  std::vector<Expr> missing;
  for (const Expr& operand : std::span(operands).subspan(1)) {
    const Expr pattern = computed_once(operand, expression.span);
    matches.push_back(make_call(calls::kLike, {value, pattern}));
    if (!pattern.is_literal() || pattern.value().is_null())
      missing.push_back(make_call(calls::kIsNull, {pattern}));
  }
  const Expr outcome = like.all ? make_and(std::move(matches)) : make_or(std::move(matches));
  // Unlike with AND and OR, one NULL pattern makes it NULL.
  return missing.empty() ? outcome
                         : make_call(calls::kCase, {make_or(std::move(missing)),
                                                    Expr::literal({}, TypeKind::kBoolean), outcome});
}

Expr ExpressionBinder::bind_node(const ast::MixedList& /*list*/, const ast::Expression& expression) {
  const std::vector<Expr> operands = bind_operands(expression);
  std::vector<Expr> strings{computed_once(operands.front(), expression.span)};
  std::vector<Expr> others = strings;
  for (const Expr& member : std::span(operands).subspan(1))
    (member.type().is_text() ? strings : others).push_back(member);
  return make_or({environment_.functions.call(calls::kIn, std::move(strings)),
                  environment_.functions.call(calls::kIn, std::move(others))});
}

std::vector<Expr> ExpressionBinder::bind_members(const ast::Expression& expression) {
  std::vector<Expr> members =
      expression.is_row() ? bind_operands(expression) : std::vector{bind_tree(expression)};
  for (Expr& member : members) member = computed_once(member, expression.span);
  return members;
}

Expr ExpressionBinder::bind_row_in_list(const ast::Expression& expression) {
  const std::vector<Expr> members = bind_members(expression.operands.front());
  std::vector<std::vector<Expr>> lists;
  for (const Expr& member : members) lists.push_back({member});
  std::vector<Expr> alternatives;
  for (const ast::Expression& row : std::span(expression.operands).subspan(1)) {
    const std::vector<Expr> values = bind_members(row);
    if (values.size() != members.size()) {
      throw Error(ErrorCode::kInvalid,
                  "this row has " + count_of(values.size(), "value") + ", and the one before IN has " +
                      std::to_string(members.size()),
                  row.span);
    }
    std::vector<Expr> terms;
    for (std::size_t i = 0; i < values.size(); ++i) {
      terms.push_back(at_span(row.span, [&] { return make_call(calls::kEqual, {members[i], values[i]}); }));
      lists[i].push_back(values[i]);
    }
    alternatives.push_back(make_and(std::move(terms)));
  }
  std::vector<Expr> terms;
  for (std::vector<Expr>& list : lists) {
    const auto is_alike = [&](const Expr& value) {
      return value.is_literal() && value.type() == list.back().type();
    };
    if (list.size() > kLongRowList && std::all_of(list.begin() + 1, list.end(), is_alike))
      terms.push_back(make_call(calls::kIn, std::move(list)));
  }
  terms.push_back(make_or(std::move(alternatives)));
  return make_and(std::move(terms));
}

}  // namespace jaldi::binding
