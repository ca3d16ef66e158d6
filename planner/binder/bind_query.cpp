#include "operators/expression/logic.h"
#include "planner/binder/expression_binder.h"

namespace jaldi {
namespace binding {
namespace {

BoundFrom bind_source_rows(const ast::Select& select, const Environment& environment) {
  StatementState& statement = environment.statement;
  if (!select.from) return {statement.make(plan::Values{.rows = {{}}})};
  if (!select.from->is_shared) return bind_from(*select.from, environment);
  // A statement has at most one such FROM, but each of its queries has a copy.
  BoundFrom from;
  from.plan =
      statement
          .shared(nullptr, 2, [&] { return Relation{(from = bind_from(*select.from, environment)).plan}; })
          .plan;
  return from;
}

Relation bind_ordered_body(const ast::Query& query, const Environment& environment, RowOrder order) {
  Relation body;
  if (const auto* select = std::get_if<ast::Select>(&query.body)) {
    BoundFrom from =
        bind_lateral_views(bind_source_rows(*select, environment), select->lateral_views, environment);
    if (!select->script) return bind_select(*select, std::move(from), query.arrangement, order, environment);
    body = bind_script(*select->script, bind_select(*select, std::move(from), {}, order, environment),
                       environment);
  } else if (const auto* values = std::get_if<ast::Values>(&query.body)) {
    body = bind_values(*values, environment);
  } else if (const auto* chain = std::get_if<ast::SetOperations>(&query.body)) {
    body = bind_set_operations(*chain, environment);
  } else {
    const RowOrder inner_order = query.arrangement.empty() ? order : RowOrder::kIgnored;
    body = bind_relation(*std::get<ast::QueryPointer>(query.body), environment, inner_order);
  }
  if (query.arrangement.empty()) return body;
  const ast::Select all{.items = {ast::SelectItem{.span = query.span}}};
  return bind_select(all, {body.plan, Scope(body.columns)}, query.arrangement, order, environment);
}

}  // namespace

Relation bind_relation(const ast::Query& query, const Environment& environment, RowOrder order) {
  const NestingLevel level(environment.statement.query_depth, kNestingLimit, query.span);
  const Environment inside = environment.inner(query.with);
  Relation relation = bind_ordered_body(query, inside, query.limit ? RowOrder::kLimited : order);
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
    const std::string name = values.aliases[i] ? values.aliases[i]->text : "col" + std::to_string(i + 1);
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
  BoundQuery bound{{relation.ids()}, std::move(statement.columns), relation.plan};
  bound.output_tables = relation.tables;
  // As in Hive, a name is numbered where it repeats, unless its tables tell it apart.
  std::map<std::pair<std::string, std::string>, std::size_t> uses;
  for (std::size_t i = 0; i < relation.columns.size(); ++i) {
    const std::string& name = relation.columns[i].name;
    const std::size_t earlier = uses[{i < relation.tables.size() ? relation.tables[i] : "", name}]++;
    bound.output_names.push_back(earlier == 0 ? name : name + "_" + std::to_string(earlier));
  }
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
