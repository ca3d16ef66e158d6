#include <ranges>

#include "operators/expression/logic.h"
#include "planner/binder/expression_binder.h"
#include "planner/plan/columns.h"

namespace jaldi::binding {
namespace {

using ast::JoinKind;

struct UsingColumn {
  Expr left;
  Expr right;
};

Expr using_side(const Scope& scope, const ast::Identifier& name, std::string_view side,
                const ColumnTable& columns) {
  // Hive takes it from the table that was joined last.
  if (scope.is_ambiguous(name.text) && side == "left") {
    const auto reversed = scope.columns() | std::views::reverse;
    const auto last = std::ranges::find(reversed, name.text, &NamedColumn::name);
    if (last != reversed.end()) return columns.reference(last->id);
  }
  if (const std::optional<ColumnId> id = scope.find(name.text, name.span)) return columns.reference(*id);
  throw Error(ErrorCode::kUnknownName,
              "the " + std::string(side) + " side of the join has no column '" + name.text + "'", name.span);
}

plan::JoinType join_type(JoinKind kind) {
  switch (kind) {
    case JoinKind::kInner: break;
    case JoinKind::kRight:
    case JoinKind::kLeft: return plan::JoinType::kLeft;
    case JoinKind::kFull: return plan::JoinType::kFull;
    case JoinKind::kSemi: return plan::JoinType::kSemi;
    case JoinKind::kAnti: return plan::JoinType::kAnti;
  }
  return plan::JoinType::kInner;
}

Plan make_join(JoinKind kind, Plan left, Plan right, Expr condition, StatementState& statement) {
  if (kind == JoinKind::kRight) std::swap(left, right);
  return statement.make(plan::Join{join_type(kind), std::move(condition)},
                        {std::move(left), std::move(right)});
}

bool reads_from(const Prerequisite& step, const Plan& side) {
  const ColumnSet columns = output_set(side);
  return names_any(step.node, columns) || (step.subquery && plan_names_any(*step.subquery, columns));
}

/// Applies the leading steps that read only one side to that side, and gives the others.
std::vector<Prerequisite> apply_to_sides(std::vector<Prerequisite> steps, Plan& left, Plan& right,
                                         StatementState& statement) {
  auto step = steps.begin();
  for (; step != steps.end() && !(reads_from(*step, left) && reads_from(*step, right)); ++step) {
    Plan& side = reads_from(*step, left) ? left : right;
    side = apply_prerequisites(side, {*step}, statement);
  }
  return {step, steps.end()};
}

Plan join_on(const ast::Join& join, const Scope& scope, Plan left, Plan right,
             const Environment& environment) {
  StatementState& statement = environment.statement;
  if (!join.on) return make_join(join.kind, left, right, Expr::boolean(true), statement);
  ExpressionBinder binder(environment, scope, {.name = "ON"});
  const Expr condition = binder.bind_condition(*join.on);
  std::vector<Prerequisite> steps = binder.take_prerequisites();
  if (join.kind != JoinKind::kInner) steps = apply_to_sides(std::move(steps), left, right, statement);
  if (steps.empty()) return make_join(join.kind, left, right, condition, statement);

  const auto matching = [&](const Plan& rows) {
    return statement.make(plan::Filter{condition}, {apply_prerequisites(rows, steps, statement)});
  };
  if (join.kind == JoinKind::kInner)
    return matching(make_join(join.kind, left, right, Expr::boolean(true), statement));
  if (join.kind == JoinKind::kFull) {
    throw Error(ErrorCode::kUnsupported,
                "a subquery that reads both sides of a FULL JOIN is not supported in its ON",
                steps.front().span);
  }
  // The side that is not preserved becomes a subquery for each row of the other.
  if (join.kind == JoinKind::kRight) std::swap(left, right);
  return statement.make(plan::Join{.type = join_type(join.kind), .lateral = true}, {left, matching(right)});
}

Expr merged_value(JoinKind kind, const UsingColumn& column) {
  if (kind == JoinKind::kFull) return make_call(calls::kCoalesce, {column.left, column.right});
  return kind == JoinKind::kRight ? column.right : column.left;
}

std::vector<ast::Identifier> common_names(const Scope& left, const Scope& right, Span span) {
  std::vector<ast::Identifier> names;
  for (const NamedColumn& column : left.columns()) {
    if (right.contains(column.name)) names.push_back({column.name, span});
  }
  return names;
}

void join_using(const ast::Join& join, BoundFrom& left, BoundFrom right, StatementState& statement) {
  std::vector<Expr> terms;
  std::vector<NamedColumn> merged;
  std::vector<plan::Assignment> added;
  for (const ast::Identifier& name :
       join.natural ? common_names(left.scope, right.scope, join.right.span) : join.using_columns) {
    const UsingColumn column{using_side(left.scope, name, "left", statement.columns),
                             using_side(right.scope, name, "right", statement.columns)};
    terms.push_back(
        at_span(name.span, [&] { return make_call(calls::kEqual, {column.left, column.right}); }));
    merged.push_back({name.text, statement.column_for(merged_value(join.kind, column), name.text, added)});
  }
  const Plan joined = make_join(join.kind, left.plan, right.plan, make_and(std::move(terms)), statement);
  left.plan = statement.project(joined, std::move(added));
  left.scope.append(std::move(right.scope));
  left.scope.merge(merged);
}

BoundFrom bind_with_views(const ast::TableReference& table, const Environment& environment) {
  return bind_lateral_views(bind_table(table, environment), table.lateral_views, environment);
}

void add_join(const ast::Join& join, BoundFrom& left, const Environment& environment) {
  BoundFrom right = bind_with_views(join.right, environment);
  std::optional<Scope> left_only;
  if (join.kind == JoinKind::kSemi || join.kind == JoinKind::kAnti) left_only = left.scope;
  // In Hive, * shows once only the columns of the last join's USING.
  if (!join.natural) left.scope.unmerge_star();
  if (join.using_columns.empty() && !join.natural) {
    left.scope.append(std::move(right.scope));
    left.plan = join_on(join, left.scope, left.plan, right.plan, environment);
  } else {
    join_using(join, left, std::move(right), environment.statement);
  }
  if (left_only) left.scope = std::move(*left_only);
}

/// Full joins on each key's first value so far, of which the rows are kept that hold a preserved table, or
/// all.
BoundFrom bind_unique_join(const ast::From& from, const Environment& environment) {
  StatementState& statement = environment.statement;
  BoundFrom joined;
  std::vector<std::vector<Expr>> earlier_keys(from.unique_keys.front().keys.size());
  std::vector<Expr> has_each;
  std::vector<Expr> reasons_to_keep;
  for (std::size_t i = 0; i < from.unique_keys.size(); ++i) {
    BoundFrom table = bind_table(i == 0 ? from.first : from.joins[i - 1].right, environment);
    ExpressionBinder binder(environment, table.scope, {.name = "UNIQUEJOIN"});
    std::vector<plan::Assignment> added;
    const auto as_column = [&](const Expr& value) {
      return statement.columns.reference(statement.column_for(value, "key", added));
    };
    std::vector<Expr> terms;
    for (std::size_t key = 0; key < earlier_keys.size(); ++key) {
      const Expr value = as_column(binder.bind(from.unique_keys[i].keys[key]));
      if (i > 0)
        terms.push_back(make_call(calls::kEqual, {make_call(calls::kCoalesce, earlier_keys[key]), value}));
      earlier_keys[key].push_back(value);
    }
    binder.refuse_prerequisites();
    has_each.push_back(make_call(calls::kIsNotNull, {as_column(Expr::boolean(true))}));
    if (from.unique_keys[i].preserved) reasons_to_keep.push_back(has_each.back());
    const Plan rows = statement.project(table.plan, std::move(added));
    joined.plan =
        i == 0 ? rows : make_join(JoinKind::kFull, joined.plan, rows, make_and(std::move(terms)), statement);
    joined.scope.append(std::move(table.scope));
  }
  reasons_to_keep.push_back(make_and(std::move(has_each)));
  joined.plan = statement.make(plan::Filter{make_or(std::move(reasons_to_keep))}, {joined.plan});
  return joined;
}

}  // namespace

BoundFrom bind_from(const ast::From& from, const Environment& environment) {
  if (!from.unique_keys.empty()) return bind_unique_join(from, environment);
  BoundFrom bound = bind_with_views(from.first, environment);
  for (const ast::Join& join : from.joins)
    at_span(join.right.span, [&] { add_join(join, bound, environment); });
  return bound;
}

}  // namespace jaldi::binding
