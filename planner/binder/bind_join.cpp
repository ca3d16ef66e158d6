#include "operators/expression/logic.h"
#include "planner/binder/expression_binder.h"

namespace jaldi::binding {
namespace {

using ast::JoinKind;

struct UsingColumn {
  Expr left;
  Expr right;
};

Expr using_side(const Scope& scope, const ast::Identifier& name, std::string_view side,
                const ColumnTable& columns) {
  if (const std::optional<ColumnId> id = scope.find(name.text, name.span)) return columns.reference(*id);
  throw Error(ErrorCode::kUnknownName,
              "the " + std::string(side) + " side of the join has no column '" + name.text + "'", name.span);
}

Plan make_join(JoinKind kind, Plan left, Plan right, Expr condition, StatementState& statement) {
  plan::Join join{.condition = std::move(condition)};
  switch (kind) {
    case JoinKind::kInner: break;
    case JoinKind::kRight: std::swap(left, right); [[fallthrough]];
    case JoinKind::kLeft: join.type = plan::JoinType::kLeft; break;
    case JoinKind::kFull: join.type = plan::JoinType::kFull; break;
    case JoinKind::kSemi: join.type = plan::JoinType::kSemi; break;
    case JoinKind::kAnti: join.type = plan::JoinType::kAnti; break;
  }
  return statement.make(std::move(join), {std::move(left), std::move(right)});
}

Plan join_on(const ast::Join& join, const BoundFrom& left, const Plan& right,
             const Environment& environment) {
  StatementState& statement = environment.statement;
  if (!join.on) return make_join(join.kind, left.plan, right, Expr::boolean(true), statement);
  const bool inner = join.kind == JoinKind::kInner;
  ExpressionBinder binder(environment, left.scope,
                          {.name = inner ? "ON" : "the ON of an outer, semi or anti join"});
  const Expr condition = binder.bind_condition(*join.on);
  if (!inner) binder.refuse_prerequisites();
  std::vector<Prerequisite> steps = binder.take_prerequisites();
  if (steps.empty()) return make_join(join.kind, left.plan, right, condition, statement);
  const Plan pairs = make_join(join.kind, left.plan, right, Expr::boolean(true), statement);
  return statement.make(plan::Filter{condition}, {apply_prerequisites(pairs, std::move(steps), statement)});
}

Expr merged_value(JoinKind kind, const UsingColumn& column) {
  if (kind == JoinKind::kFull) return make_call(calls::kCoalesce, {column.left, column.right});
  return kind == JoinKind::kRight ? column.right : column.left;
}

void join_using(const ast::Join& join, BoundFrom& left, BoundFrom right, StatementState& statement) {
  std::vector<Expr> terms;
  std::vector<NamedColumn> merged;
  std::vector<plan::Assignment> added;
  for (const ast::Identifier& name : join.using_columns) {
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

void add_join(const ast::Join& join, BoundFrom& left, const Environment& environment) {
  BoundFrom right = bind_table(join.right, environment);
  std::optional<Scope> left_only;
  if (join.kind == JoinKind::kSemi || join.kind == JoinKind::kAnti) left_only = left.scope;
  if (join.using_columns.empty()) {
    left.scope.append(std::move(right.scope));
    left.plan = join_on(join, left, right.plan, environment);
  } else {
    join_using(join, left, std::move(right), environment.statement);
  }
  if (left_only) left.scope = std::move(*left_only);
}

}  // namespace

BoundFrom bind_from(const ast::From& from, const Environment& environment) {
  BoundFrom bound = bind_table(from.first, environment);
  for (const ast::Join& join : from.joins)
    at_span(join.right.span, [&] { add_join(join, bound, environment); });
  return bound;
}

}  // namespace jaldi::binding
