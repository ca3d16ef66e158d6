#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "planner/binder/expression_binder.h"

namespace jaldi::binding {
namespace {

Expr unknown_truth() { return Expr::literal({}, TypeKind::kBoolean); }

Expr has_null(const std::vector<Expr>& values) {
  std::vector<Expr> tests;
  for (const Expr& value : values) tests.push_back(make_call(calls::kIsNull, {value}));
  return make_or(std::move(tests));
}

std::vector<Expr> references_to(const Relation& relation, const ColumnTable& columns) {
  std::vector<Expr> references;
  for (const NamedColumn& column : relation.columns) references.push_back(columns.reference(column.id));
  return references;
}

Plan equal_rows(const std::vector<Expr>& members, const Relation& rows, StatementState& statement) {
  std::vector<Expr> terms;
  for (const Expr& value : references_to(rows, statement.columns))
    terms.push_back(make_call(calls::kEqual, {members[terms.size()], value}));
  return statement.make(plan::Filter{make_and(std::move(terms))}, {rows.plan});
}

/// The rows that only a NULL keeps from being known to equal `members` or to differ. Each is listed once for
/// members with a NULL, and again for those without if it has one itself, so that a hash join pairs no two
/// rows that both have none.
Plan undecided_rows(const std::vector<Expr>& members, const Relation& rows, StatementState& statement) {
  const std::vector<Expr> values = references_to(rows, statement.columns);
  const ColumnId listed_for = statement.columns.add("for_nulls", TypeKind::kBoolean);
  const plan::Expand listing{
      {listed_for},
      {{Expr::boolean(true)},
       {make_call(calls::kCase, {has_null(values), Expr::boolean(false), unknown_truth()})}}};
  std::vector<Expr> terms{
      make_call(calls::kEqual, {has_null(members), statement.columns.reference(listed_for)})};
  for (std::size_t i = 0; i < members.size(); ++i)
    terms.push_back(make_call(calls::kCoalesce,
                              {make_call(calls::kEqual, {members[i], values[i]}), Expr::boolean(true)}));
  return statement.make(plan::Filter{make_and(std::move(terms))}, {statement.make(listing, {rows.plan})});
}

}  // namespace

Expr ExpressionBinder::bind_node(const ast::Subquery& subquery, const ast::Expression& expression) {
  using enum ast::Subquery::Kind;
  if (!environment_.context || macro_) {
    throw Error(ErrorCode::kUnsupported, "a subquery is not supported in " + std::string(clause_.name));
  }
  const ast::Query& query = *subquery.query;
  if (subquery.kind == kExists)
    return mark_for(bind_inner_query(query, std::nullopt).plan, {}, expression.span);
  if (subquery.kind == kScalar) {
    const Relation relation = bind_inner_query(query, 1);
    prerequisites_.push_back(
        {plan::Join{.type = plan::JoinType::kSingle, .lateral = true}, relation.plan, expression.span});
    return environment_.statement.columns.reference(relation.columns.front().id);
  }
  const ast::Expression& operand = expression.operands.front();
  if (operand.as<ast::Row>() && subquery.comparison == calls::kEqual) {
    std::vector<Expr> members = bind_members(operand);
    for (Expr& member : members) member = over_groups(member);
    return find_row(members, query, expression.span);
  }
  return compare_with_any(over_groups(computed_once(bind_tree(operand), expression.span)), subquery,
                          expression.span);
}

Relation ExpressionBinder::bind_inner_query(const ast::Query& query, std::optional<std::size_t> width) {
  Environment inside = environment_.inner();
  inside.outer = this;
  Relation relation = bind_relation(query, inside, RowOrder::kIgnored);
  if (!width || relation.columns.size() == width) return relation;
  throw Error(ErrorCode::kInvalid,
              "this subquery must yield " + count_of(*width, "column") + ", not " +
                  std::to_string(relation.columns.size()),
              query.span);
}

Expr ExpressionBinder::mark_for(const Plan& rows, const Expr& in_comparison, Span span) {
  ColumnTable& columns = environment_.statement.columns;
  const plan::Join join{.type = plan::JoinType::kMark,
                        .in_comparison = in_comparison,
                        .mark = columns.add("matched", TypeKind::kBoolean),
                        .lateral = true};
  prerequisites_.push_back({join, rows, span});
  return columns.reference(join.mark);
}

Expr ExpressionBinder::compare_with_any(const Expr& value, const ast::Subquery& subquery, Span span) {
  StatementState& statement = environment_.statement;
  const std::string_view comparison = subquery.comparison;
  const Relation rows = bind_inner_query(*subquery.query, 1);
  Expr column = statement.columns.reference(rows.columns.front().id);
  const Expr each = make_call(comparison, {value, column});
  if (comparison == calls::kEqual) return mark_for(rows.plan, each, span);

  // The other comparisons hold for some row if they hold for the smallest or the largest.
  column = make_cast(column, find_comparison_type(value.type(), column.type()).value_or(column.type()));
  plan::Aggregate summary;
  const auto measure = [&](const std::string& function, std::vector<Expr> arguments) {
    AggregateCall call = make_aggregate_call(function, std::move(arguments));
    const ColumnId id = statement.columns.add(function, call.type);
    summary.measures.push_back({id, std::move(call)});
    return statement.columns.reference(id);
  };
  std::vector<Expr> outcomes;
  if (comparison != calls::kLess && comparison != calls::kLessEqual)
    outcomes.push_back(make_call(comparison, {value, measure("min", {column})}));
  if (comparison != calls::kGreater && comparison != calls::kGreaterEqual)
    outcomes.push_back(make_call(comparison, {value, measure("max", {column})}));
  const Expr count = measure("count", {});
  outcomes.push_back(
      make_and({make_call(calls::kGreater, {count, measure("count", {column})}), unknown_truth()}));
  prerequisites_.push_back({plan::Join{.type = plan::JoinType::kSingle, .lateral = true},
                            statement.make(std::move(summary), {rows.plan}), span});
  const Expr has_rows = make_call(calls::kGreater, {count, Expr::literal(Value::integer(0), count.type())});
  return make_and({has_rows, make_or(std::move(outcomes))});
}

Expr ExpressionBinder::find_row(const std::vector<Expr>& members, const ast::Query& query, Span span) {
  StatementState& statement = environment_.statement;
  const auto rows = [&] {
    return statement.shared(&query, 2, [&] { return bind_inner_query(query, members.size()); });
  };
  const Expr is_found = mark_for(equal_rows(members, rows(), statement), {}, span);
  const Expr may_be_found = mark_for(undecided_rows(members, rows(), statement), {}, span);
  return make_or({is_found, make_and({may_be_found, unknown_truth()})});
}

}  // namespace jaldi::binding
