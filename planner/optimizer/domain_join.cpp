#include "planner/optimizer/domain_join.h"

#include <algorithm>
#include <utility>

#include "operators/expression/logic.h"
#include "operators/functions/function_registry.h"
#include "planner/plan/columns.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

using plan::JoinType;

// Each level of nested subqueries may copy the levels around it.
constexpr std::size_t kMaxColumns = 1'000'000;

/// A plan that also yields, for each outer column, the value for which a row was computed.
struct Unnested {
  Plan plan;
  ColumnMap copies;
};

// A LIMIT may pick other rows the next time, a window may order equal rows otherwise, and threads may add
// floating-point numbers in another order.
bool depends_on_timing(const Plan& plan) {
  const auto* aggregate = plan.as<plan::Aggregate>();
  const auto varies = [](const plan::Measure& measure) {
    return measure.call.type.is_floating() || measure.call.type.is_nested();
  };
  return plan.as<plan::Limit>() || plan.as<plan::Window>() ||
         (aggregate && std::ranges::any_of(aggregate->measures, varies)) ||
         std::ranges::any_of(plan.inputs(), depends_on_timing);
}

// The same rows and columns, in a node whose copies are sure to yield those rows too.
Plan repeatable(const Plan& plan, ColumnTable& columns) {
  if (is_deterministic(plan) && !depends_on_timing(plan)) return plan;
  return Plan(plan::Shared{columns.add("shared", TypeKind::kVoid), plan.outputs()}, {plan});
}

Plan limit_each_group(const Plan& input, const ColumnIds& keys, const std::vector<plan::SortKey>& order,
                      const plan::Limit& limit, ColumnTable& columns) {
  plan::Window window;
  for (const ColumnId key : keys) window.partition_by.push_back(columns.reference(key));
  for (const plan::SortKey& key : order)
    window.order_by.push_back({columns.reference(key.column), key.descending, key.nulls_first});
  const WindowCall numbering = bind_window_call({.call = {"row_number"}}, {}, FunctionRegistry::builtin());
  const Expr number = columns.reference(columns.add("row_number", numbering.call.type));
  window.functions.push_back({number.column_id(), numbering});
  const auto bound = [](Int128 rows) {
    return Expr::integer(static_cast<std::int32_t>(std::min<Int128>(rows, INT32_MAX)));
  };
  return with_filter(Plan(std::move(window), {input}),
                     {make_call(calls::kGreater, {number, bound(limit.offset)}),
                      make_call(calls::kLessEqual, {number, bound(Int128{limit.offset} + limit.rows)})});
}

class DomainPusher {
 public:
  DomainPusher(const Plan& left, const Plan& right, ColumnTable& columns) : columns_(columns) {
    std::ranges::set_intersection(output_set(left), used_columns(right), std::inserter(outer_, outer_.end()));
    source_ = before_subqueries(left);
  }

  Unnested push(const Plan& plan) {
    if (!plan_names_any(plan, outer_)) {
      Unnested result = domain();
      result.plan = make_join(JoinType::kInner, plan, result.plan, {});
      return result;
    }
    if (plan.as<plan::Script>())
      throw Error(ErrorCode::kUnsupported, "TRANSFORM is not supported in a correlated subquery");
    if (plan.as<plan::Join>()) return push_into_join(plan);
    if (plan.as<plan::UnionAll>()) return push_into_union(plan);
    if (plan.as<plan::Sort>()) return push(plan.input());
    if (const auto* limit = plan.as<plan::Limit>()) return push_into_limit(*limit, plan.input());
    Unnested result = push(plan.input());
    if (const auto* aggregate = plan.as<plan::Aggregate>())
      return push_into_aggregate(*aggregate, std::move(result));
    Plan::Node node = reading_copies(plan.node(), result);
    if (auto* distribute = std::get_if<plan::Distribute>(&node)) add_copies(result, distribute->keys);
    if (auto* window = std::get_if<plan::Window>(&node)) {
      for (const auto& [outer, copy] : result.copies)
        window->partition_by.push_back(columns_.reference(copy));
    }
    if (auto* shared = std::get_if<plan::Shared>(&node)) add_copies(result, shared->columns);
    result.plan = Plan(std::move(node), {result.plan});
    return result;
  }

  /// `condition`, and that both sides hold the same outer values. `first` may be empty for the outer columns
  /// themselves.
  [[nodiscard]] Expr matching(const ColumnMap& first, const ColumnMap& second, const Expr& condition) const {
    std::vector<Expr> terms = split_and(condition);
    for (const ColumnId id : outer_) {
      const Expr column = columns_.reference(id);
      terms.push_back(
          make_call(calls::kNullSafeEqual, {rename_columns(column, first), rename_columns(column, second)}));
    }
    return make_and(std::move(terms));
  }

 private:
  // Earlier subqueries only add columns, and each would double the size of the copy.
  [[nodiscard]] const Plan& before_subqueries(const Plan& left) const {
    const auto* join = left.as<plan::Join>();
    const bool is_subquery = join && (join->type == JoinType::kMark || join->type == JoinType::kSingle);
    return is_subquery && std::ranges::includes(output_set(left.input(0)), outer_)
               ? before_subqueries(left.input(0))
               : left;
  }

  Unnested domain() {
    ColumnMap renamed;
    const Plan source = copy_with_new_columns(source_, columns_, renamed);
    Unnested result;
    plan::Aggregate distinct;
    for (const ColumnId id : outer_) {
      const ColumnId copy = result.copies[id] = renamed.at(id);
      if (copy > kMaxColumns)
        throw Error(ErrorCode::kLimit, "the statement's correlated subqueries are nested too deep");
      distinct.keys.push_back({copy, columns_.reference(copy)});
    }
    result.plan = Plan(std::move(distinct), {source});
    return result;
  }

  void add_copies(const Unnested& input, ColumnIds& ids) const {
    for (const ColumnId id : outer_) ids.push_back(input.copies.at(id));
  }

  static Plan::Node reading_copies(const Plan::Node& node, const Unnested& input) {
    return map_expressions(node, [&](const Expr& expr) { return rename_columns(expr, input.copies); });
  }

  Unnested push_into_aggregate(const plan::Aggregate& original, Unnested input) {
    auto aggregate = std::get<plan::Aggregate>(reading_copies(original, input));
    for (const ColumnId id : outer_)
      aggregate.keys.push_back({input.copies[id], columns_.reference(input.copies[id])});
    if (!original.keys.empty()) return {Plan(std::move(aggregate), {input.plan}), input.copies};

    // Without keys of its own, it has a row even for the outer values that no row reached it with.
    std::vector<plan::Assignment> results = allow_for_missing_groups(aggregate, columns_);
    Unnested all = domain();
    const plan::Join join{.type = JoinType::kLeft,
                          .condition = matching(all.copies, input.copies, Expr::boolean(true))};
    all.plan =
        with_columns(Plan(join, {all.plan, Plan(std::move(aggregate), {input.plan})}), std::move(results));
    return all;
  }

  Unnested push_into_limit(const plan::Limit& limit, const Plan& input) {
    Unnested result = push(input);
    ColumnIds keys;
    add_copies(result, keys);
    const auto* sort = input.as<plan::Sort>();
    result.plan = limit_each_group(result.plan, keys, sort ? sort->keys : std::vector<plan::SortKey>(), limit,
                                   columns_);
    return result;
  }

  Unnested push_into_join(const Plan& plan) {
    const JoinType type = plan.as<plan::Join>()->type;
    const bool right_depends = plan_names_any(plan.input(1), outer_);
    if (type == JoinType::kInner && right_depends && !plan_names_any(plan.input(0), outer_)) {
      return push_into_join(plan.with_inputs({plan.input(1), plan.input(0)}));
    }
    Unnested left = push(plan.input(0));
    auto join = std::get<plan::Join>(reading_copies(plan.node(), left));
    if (!right_depends && type != JoinType::kFull)
      return {Plan(join, {left.plan, plan.input(1)}), left.copies};

    const Unnested right = push(plan.input(1));
    join.condition = matching(left.copies, right.copies, join.condition);
    left.plan = Plan(join, {left.plan, right.plan});
    if (type != JoinType::kFull) return left;
    std::vector<plan::Assignment> merged;
    for (const ColumnId id : outer_) {
      const Expr either = make_call(
          calls::kCoalesce, {columns_.reference(left.copies[id]), columns_.reference(right.copies.at(id))});
      merged.push_back({left.copies[id] = columns_.add(columns_.name(id), either.type()), either});
    }
    return {with_columns(left.plan, std::move(merged)), left.copies};
  }

  Unnested push_into_union(const Plan& plan) {
    plan::UnionAll all = *plan.as<plan::UnionAll>();
    Unnested result;
    for (const ColumnId id : outer_)
      all.columns.push_back(result.copies[id] = columns_.add(columns_.name(id), columns_.type(id)));
    std::vector<Plan> inputs;
    for (ColumnIds& ids : all.input_columns) {
      const Unnested input = push(plan.input(inputs.size()));
      for (ColumnId& id : ids) id = outer_.contains(id) ? input.copies.at(id) : id;
      add_copies(input, ids);
      inputs.push_back(input.plan);
    }
    result.plan = Plan(std::move(all), std::move(inputs));
    return result;
  }

  ColumnTable& columns_;
  ColumnSet outer_;
  Plan source_;
};

}  // namespace

Plan join_over_domain(plan::Join join, const Plan& left, const Plan& right, ColumnTable& columns) {
  const Plan outer = repeatable(left, columns);
  DomainPusher pusher(outer, right, columns);
  const Unnested unnested = pusher.push(right);
  join.condition = pusher.matching({}, unnested.copies, join.condition);
  return Plan(std::move(join), {outer, unnested.plan});
}

}  // namespace jaldi
