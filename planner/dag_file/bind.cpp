#include "planner/dag_file/bind.h"

#include <algorithm>

#include "operators/aggregate/aggregate_proto.h"
#include "operators/expression/logic.h"
#include "planner/binder/sql_expression.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using Role = ExpressionSlot::Role;

/// Binds SQL text with `bind`. A name beside the text overrules the one in it.
template <typename Bound>
Named<Bound> bind_text(Named<Bound> (*bind)(std::string_view, const SqlInput&, const FunctionRegistry&),
                       const proto::Expression& written, const SqlInput& input,
                       const FunctionRegistry& functions) {
  Named<Bound> named = within({{"sql"}}, [&] { return bind(written.sql(), input, functions); });
  if (!written.name().empty()) named.name = written.name();
  return named;
}

void check_declared_type(const proto::Expression& written, const Type& type) {
  if (written.type().empty()) return;
  within({{"type"}}, [&] {
    if (parse_type(written.type()) == type) return;
    throw Error(ErrorCode::kType, "the expression is " + type.to_string() + ", not " + written.type());
  });
}

proto::Expression bind_measure(const proto::Expression& written, const SqlInput& input,
                               const FunctionRegistry& functions) {
  if (!written.has_sql())
    return to_proto(aggregate_from_proto(written, input.columns, functions), written.name());
  const auto [call, name] = bind_text(bind_sql_aggregate, written, input, functions);
  check_declared_type(written, call.type);
  return to_proto(call, name);
}

bool is_star(const proto::Expression& expression) { return trim(expression.sql()) == "*"; }

void expand_stars(proto::Project& project, const Schema& input) {
  Repeated<proto::Expression> columns;
  for (proto::Expression& column : *project.mutable_column()) {
    if (!is_star(column)) {
      columns.Add(std::move(column));
      continue;
    }
    for (std::uint32_t id = 0; id < input.size(); ++id)
      columns.Add(to_proto(Expr::column(id, input[id].type), input[id].name));
  }
  project.mutable_column()->Swap(&columns);
}

/// The name that a bare column brings is that of the whole list, not of its elements.
void drop_list_name(proto::Expression& list, const Schema& input) {
  if (list.has_column() && list.name() == input[list.column()].name) list.clear_name();
}

void infer_final(proto::Aggregate& aggregate, const PartialAggregate* partial) {
  if (!aggregate.key().empty() || !aggregate.measure().empty()) return;
  if (!partial) {
    throw Error(ErrorCode::kInvalid, "a FINAL aggregate needs the rows of a PARTIAL one", {},
                "leave out the mode to aggregate rows as they are");
  }
  *aggregate.mutable_key() = partial->step.key();
  *aggregate.mutable_measure() = partial->step.measure();
}

/// States do not say what they are states of, and those of min would pass for those of max.
void check_same_functions(const proto::Aggregate& final, const proto::Aggregate& partial) {
  const auto function = [](const proto::Expression& measure) { return measure.call().function(); };
  if (std::ranges::equal(final.measure(), partial.measure(), {}, function, function)) return;
  throw Error(ErrorCode::kInvalid, "a FINAL aggregate must call the same functions as its PARTIAL one");
}

void unify_types(proto::HashJoin::Key& key, const Schema& build_columns, const StageContext& context) {
  if (key.probe().type() == key.build().type()) return;
  const Expr equality =
      make_call(calls::kEqual, {from_proto(key.probe(), context.input, context.host.functions),
                                from_proto(key.build(), build_columns, context.host.functions)});
  const std::vector<Expr>& sides = equality.arguments();
  const Type type = common_type(sides.at(0).type(), sides.at(1).type());
  *key.mutable_probe() = to_proto(make_cast(sides[0], type));
  *key.mutable_build() = to_proto(make_cast(sides[1], type));
}

}  // namespace

proto::Expression bind_expression(const proto::Expression& written, const ExpressionSlot& slot,
                                  const FunctionRegistry& functions) {
  if (slot.role == Role::kMeasure) return bind_measure(written, slot.sql_input, functions);
  auto [expr, name] = written.has_sql()
                          ? bind_text(bind_sql_expression, written, slot.sql_input, functions)
                          : Named<Expr>{from_proto(written, slot.input, functions), written.name()};
  check_declared_type(written, expr.type());
  if (slot.type && expr.type() != *slot.type) expr = fold_constants(make_cast(expr, *slot.type));
  return to_proto(expr, slot.role == Role::kColumn ? name : written.name());
}

void bind_step(proto::Step& step, const StepSite& site) {
  const StageContext& context = site.context;
  const bool is_final = step.aggregate().mode() == proto::Aggregate::FINAL;
  for_each_expression(step, site, [&](proto::Expression& expression, const ExpressionSlot& slot) {
    if (step.has_project() && is_star(expression)) return;
    // The trees of a FINAL aggregate give only names and types, whatever columns they mention.
    if (!is_final || expression.has_sql())
      expression = bind_expression(expression, slot, context.host.functions);
  });
  if (step.has_project()) expand_stars(*step.mutable_project(), context.input);
  if (step.has_explode()) drop_list_name(*step.mutable_explode()->mutable_value(), context.input);
  if (is_final) infer_final(*step.mutable_aggregate(), site.partial);
  if (is_final && site.partial) check_same_functions(step.aggregate(), site.partial->step);
  if (!join_of(step)) return;
  proto::HashJoin& join = *(step.has_hash_join() ? step.mutable_hash_join() : step.mutable_merge_join());
  for (int index = 0; index < join.key_size(); ++index) {
    within({{operator_name(step)}, {"key", index}},
           [&] { unify_types(*join.mutable_key(index), context.edge_schema(join.build()), context); });
  }
}

}  // namespace jaldi
