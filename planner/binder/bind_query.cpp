#include "operators/expression/logic.h"
#include "planner/binder/expression_binder.h"

namespace jaldi {
namespace binding {
namespace {

using SetOperator = ast::SetOperations::Operator;

/// Casts the relations' columns to types that they have in common.
void unify_types(std::span<Relation> relations, StatementState& statement) {
  std::vector<Type> types(relations.front().columns.size());
  for (const Relation& relation : relations) {
    for (std::size_t i = 0; i < types.size(); ++i) {
      types[i] = common_type(types[i], statement.columns.type(relation.columns[i].id));
    }
  }
  for (Relation& relation : relations) {
    std::vector<plan::Assignment> casts;
    for (std::size_t i = 0; i < types.size(); ++i) {
      auto& [name, id] = relation.columns[i];
      id = statement.column_for(make_cast(statement.columns.reference(id), types[i]), name, casts);
    }
    relation.plan = statement.project(relation.plan, std::move(casts));
  }
}

Relation union_all(std::span<Relation> branches, StatementState& statement) {
  if (branches.size() == 1) return branches.front();
  unify_types(branches, statement);
  Relation result{.columns = branches.front().columns};
  for (auto& [name, id] : result.columns) id = statement.columns.add(name, statement.columns.type(id));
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
    if (step.op == SetOperator::kUnion || step.op == SetOperator::kUnionAll) {
      unions.branches.push_back(std::move(right));
      if (step.op == SetOperator::kUnion) unions.distinct_branches = unions.branches.size();
    } else {
      unions = {{at_span(step.span, [&] {
        return intersect_or_except(step.op, {unions.combine(statement), std::move(right)}, statement);
      })}};
    }
  }
  return at_span(chain.steps.back().span, [&] { return unions.combine(statement); });
}

Relation bind_ordered_body(const ast::Query& query, const Environment& environment, RowOrder order) {
  if (const auto* select = std::get_if<ast::Select>(&query.body)) {
    BoundFrom from = select->from ? bind_from(*select->from, environment)
                                  : BoundFrom{environment.statement.make(plan::Values{.rows = {{}}})};
    return bind_select(*select, std::move(from), query.order_by, order, environment);
  }
  Relation body;
  if (const auto* values = std::get_if<ast::Values>(&query.body)) {
    body = bind_values(*values, environment);
  } else if (const auto* chain = std::get_if<ast::SetOperations>(&query.body)) {
    body = bind_set_operations(*chain, environment);
  } else {
    const RowOrder inner_order = query.order_by.empty() ? order : RowOrder::kIgnored;
    body = bind_relation(*std::get<ast::QueryPointer>(query.body), environment, inner_order);
  }
  if (query.order_by.empty()) return body;
  const ast::Select all{.items = {ast::SelectItem{.span = query.span}}};
  return bind_select(all, {body.plan, Scope(body.columns)}, query.order_by, order, environment);
}

}  // namespace

Relation bind_relation(const ast::Query& query, const Environment& environment, RowOrder order) {
  const NestingLevel level(environment.statement.query_depth, kNestingLimit, query.span);
  const Environment inside = environment.inner(query.with);
  Relation relation = bind_ordered_body(query, inside, query.limit ? RowOrder::kKept : order);
  if (query.limit) {
    relation.plan =
        inside.statement.make(plan::Limit{query.limit->rows, query.limit->offset}, {relation.plan});
  }
  return relation;
}

Relation bind_values(const ast::Values& values, const Environment& environment, std::span<const Type> types) {
  const Environment uncorrelated{environment.statement, environment.functions, environment.context};
  const Scope no_columns;
  ExpressionBinder binder(uncorrelated, no_columns, {.name = "VALUES"});
  const std::size_t width = values.rows.front().values.size();
  const bool typed = types.size() == width;
  std::vector<Type> common = typed ? std::vector(types.begin(), types.end()) : std::vector<Type>(width);
  plan::Values node;
  for (const ast::Values::Row& row : values.rows) {
    if (row.values.size() != width) {
      throw Error(ErrorCode::kInvalid,
                  "this row has " + count_of(row.values.size(), "value") + ", and the first has " +
                      std::to_string(width),
                  row.span);
    }
    std::vector<Expr>& bound = node.rows.emplace_back();
    for (std::size_t i = 0; i < width; ++i) {
      bound.push_back(binder.bind(row.values[i]));
      if (!typed)
        common[i] = at_span(row.values[i].span, [&] { return common_type(common[i], bound[i].type()); });
    }
  }
  binder.refuse_prerequisites();
  Relation relation;
  for (std::size_t i = 0; i < width; ++i) {
    const std::string name = "col" + std::to_string(i + 1);
    relation.columns.push_back({name, environment.statement.columns.add(name, common[i])});
    for (std::size_t row = 0; row < node.rows.size(); ++row) {
      Expr& value = node.rows[row][i];
      value = at_span(values.rows[row].values[i].span,
                      [&] { return fold_constants(make_cast(value, common[i])); });
    }
  }
  node.columns = relation.ids();
  relation.plan = environment.statement.make(std::move(node));
  return relation;
}

}  // namespace binding

BoundQuery bind_query(const ast::Query& query, const BindContext& context) {
  using namespace binding;
  StatementState statement;
  const Relation relation = bind_relation(query, Environment::top_level(statement, context), RowOrder::kKept);
  BoundQuery bound{std::move(statement.columns), relation.plan, relation.ids()};
  for (const NamedColumn& column : relation.columns) bound.output_names.push_back(column.name);
  return bound;
}

Schema result_schema(const BoundQuery& query) {
  Schema schema;
  for (std::size_t i = 0; i < query.outputs.size(); ++i) {
    schema.push_back({query.output_names[i], query.columns.type(query.outputs[i])});
  }
  return schema;
}

}  // namespace jaldi
