#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "planner/binder/environment.h"

namespace jaldi::binding {
namespace {

using SetOperator = ast::SetOperations::Operator;

/// Unlike CASE, a set operation does not turn numbers or dates into strings.
Type united_type(const Type& left, const Type& right, const std::string& column) {
  const bool has_null = left.kind() == TypeKind::kVoid || right.kind() == TypeKind::kVoid;
  const std::optional<Type> type = find_common_type(left, right);
  if (type && (has_null || left.is_text() == right.is_text())) return *type;
  throw Error(ErrorCode::kType,
              "column '" + column + "' is " + left.to_string() + " on one side of this and " +
                  right.to_string() + " on the other",
              {}, "CAST one of them");
}

/// Casts the relations' columns to types that they have in common.
void unify_types(std::span<Relation> relations, StatementState& statement) {
  std::vector<Type> types(relations.front().columns.size());
  for (const Relation& relation : relations) {
    for (std::size_t i = 0; i < types.size(); ++i) {
      types[i] = united_type(types[i], statement.columns.type(relation.columns[i].id),
                             relations.front().columns[i].name);
    }
  }
  for (Relation& relation : relations) {
    std::vector<plan::Assignment> casts;
    for (std::size_t i = 0; i < types.size(); ++i) {
      ColumnId& id = relation.columns[i].id;
      const std::string& name = relation.columns[i].name;
      id = statement.column_for(make_cast(statement.columns.reference(id), types[i]), name, casts);
    }
    relation.plan = statement.project(relation.plan, std::move(casts));
  }
}

Relation union_all(std::span<Relation> branches, StatementState& statement) {
  if (branches.size() == 1) return branches.front();
  unify_types(branches, statement);
  Relation result{.columns = branches.front().columns};
  for (NamedColumn& column : result.columns)
    column.id = statement.columns.add(column.name, statement.columns.type(column.id));
  plan::UnionAll node{result.ids()};
  std::vector<Plan> inputs;
  for (const Relation& branch : branches) {
    node.input_columns.push_back(branch.ids());
    inputs.push_back(branch.plan);
  }
  result.plan = statement.make(std::move(node), std::move(inputs));
  return result;
}

/// A run of UNIONs, kept flat: one DISTINCT over all that precedes the last plain UNION serves every earlier
/// one.
struct Unions {
  std::vector<Relation> branches;
  std::size_t distinct_branches = 0;

  Relation combine(StatementState& statement) {
    if (distinct_branches == 0) return union_all(branches, statement);
    Relation head = union_all(std::span(branches).first(distinct_branches), statement);
    head.plan = statement.distinct(head.plan, head.ids());
    branches[distinct_branches - 1] = std::move(head);
    return union_all(std::span(branches).subspan(distinct_branches - 1), statement);
  }
};

Relation intersect_or_except(SetOperator op, std::array<Relation, 2> sides, StatementState& statement) {
  unify_types(sides, statement);
  auto& [left, right] = sides;
  std::vector<Expr> same;
  for (std::size_t i = 0; i < left.columns.size(); ++i) {
    same.push_back(make_call(calls::kNullSafeEqual, {statement.columns.reference(left.columns[i].id),
                                                     statement.columns.reference(right.columns[i].id)}));
  }
  const plan::Join join{.type = op == SetOperator::kIntersect ? plan::JoinType::kSemi : plan::JoinType::kAnti,
                        .condition = make_and(std::move(same))};
  left.plan = statement.distinct(statement.make(join, {left.plan, right.plan}), left.ids());
  return left;
}

/// A column that is NULL in the rows of all sides but `counted`.
void add_marker(std::span<Relation> sides, const Relation& counted, StatementState& statement) {
  for (Relation& side : sides) {
    const Value marker = &side == &counted ? Value::boolean(true) : Value();
    std::vector<plan::Assignment> added;
    side.columns.push_back(
        {"side", statement.column_for(Expr::literal(marker, TypeKind::kBoolean), "side", added)});
    side.plan = statement.project(side.plan, std::move(added));
  }
}

/// Counts each distinct row on both sides, and then repeats it as often as is due.
Relation intersect_or_except_all(SetOperator op, std::array<Relation, 2> sides, StatementState& statement) {
  const std::size_t width = sides[0].columns.size();
  for (const Relation& side : sides) add_marker(sides, side, statement);
  Relation result = union_all(sides, statement);
  ColumnTable& columns = statement.columns;
  plan::Aggregate counting;
  std::vector<Expr> counts;
  for (const ColumnId id : result.ids()) {
    if (counting.keys.size() < width) {
      counting.keys.push_back({id, columns.reference(id)});
    } else {
      counting.measures.push_back(
          {columns.add("count", TypeKind::kBigInt), make_aggregate_call("count", {columns.reference(id)})});
      counts.push_back(columns.reference(counting.measures.back().id));
    }
  }
  const Expr copies = op == SetOperator::kExcept
                          ? make_call(calls::kSubtract, counts)
                          : make_call(calls::kCase, {make_call(calls::kLess, counts), counts[0], counts[1]});
  const plan::Explode repeat{.list = make_cast(copies, TypeKind::kInt),
                             .position = columns.add("copy", TypeKind::kInt)};
  result.plan = statement.make(repeat, {statement.make(std::move(counting), {result.plan})});
  result.columns.resize(width);
  return result;
}

}  // namespace

Relation bind_set_operations(const ast::SetOperations& chain, const Environment& environment) {
  StatementState& statement = environment.statement;
  Unions unions{{bind_relation(*chain.first, environment, RowOrder::kIgnored)}};
  for (const ast::SetOperations::Step& step : chain.steps) {
    Relation right = bind_relation(*step.right, environment, RowOrder::kIgnored);
    if (const std::size_t width = unions.branches.front().columns.size(); right.columns.size() != width) {
      throw Error(ErrorCode::kInvalid,
                  "the query before this has " + count_of(width, "column") + ", and the one after it has " +
                      std::to_string(right.columns.size()),
                  step.span);
    }
    if (step.op == SetOperator::kUnion) {
      unions.branches.push_back(std::move(right));
      if (!step.all) unions.distinct_branches = unions.branches.size();
    } else {
      unions = {{at_span(step.span, [&] {
        const auto combine = step.all ? intersect_or_except_all : intersect_or_except;
        return combine(step.op, {unions.combine(statement), std::move(right)}, statement);
      })}};
    }
  }
  return at_span(chain.steps.back().span, [&] { return unions.combine(statement); });
}

}  // namespace jaldi::binding
