// Aggregate(Expand(groups)) => UnionAll of an aggregate for each grouping set, which reads the groups of the
// next finer set instead of all of the finest. A ROLLUP thus shrinks from level to level.

#include <algorithm>
#include <unordered_set>

#include "operators/expression/logic.h"
#include "planner/optimizer/rules.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

// Fewer groups are repeated more quickly than the vertices of a cascade are started.
constexpr double kLeastGroups = 20'000;
// Each set's plan holds a copy of all finer ones.
constexpr std::size_t kMostSets = 32;

/// Whether merging its own results again gives what merging all at once does.
bool merges_itself(const plan::Measure& measure) {
  const std::string& function = measure.call.function;
  return (function == "sum" || function == "min" || function == "max" || function == "any_value") &&
         measure.call.arguments[0].is_column();
}

/// Whether each projection's rows form groups of their own, because a literal tells them apart.
bool groups_each_set_apart(const plan::Aggregate& aggregate, const plan::Expand& expand) {
  const auto is_plain = [](const Expr& value) { return value.is_column() || value.is_literal(); };
  std::unordered_set<Expr> last_values;
  for (const std::vector<Expr>& projection : expand.projections) {
    if (projection.empty() || !std::ranges::all_of(projection, is_plain) || !projection.back().is_literal() ||
        !last_values.insert(projection.back()).second) {
      return false;
    }
  }
  return std::ranges::equal(aggregate.keys, expand.columns, [](const plan::Assignment& key, ColumnId id) {
    return key.value.is_column() && key.value.column_id() == id;
  });
}

class Cascade {
 public:
  Cascade(const plan::Aggregate& aggregate, const Plan& finest, ColumnTable& columns)
      : aggregate_(aggregate), columns_(columns) {
    Level& level = levels_.emplace_back(shared(finest));
    for (const plan::Assignment& key : finest.as<plan::Aggregate>()->keys) level.keys.insert(key.id);
    for (const plan::Measure& measure : aggregate.measures)
      level.measures.push_back(measure.call.arguments[0]);
  }

  Plan union_of(std::vector<std::vector<Expr>> projections) {
    std::ranges::stable_sort(projections, std::greater(),
                             [](const auto& values) { return keys_of(values).size(); });
    plan::UnionAll all;
    for (const plan::Assignment& key : aggregate_.keys) all.columns.push_back(key.id);
    for (const plan::Measure& measure : aggregate_.measures) all.columns.push_back(measure.id);
    std::vector<Plan> inputs;
    for (std::vector<Expr>& values : projections) {
      const Level& level = level_for(keys_of(values));
      std::ranges::copy(level.measures, std::back_inserter(values));
      std::vector<plan::Assignment> outputs;
      for (const ColumnId id : all.columns) {
        outputs.push_back({columns_.add(columns_.name(id), columns_.type(id)),
                           make_cast(values[outputs.size()], columns_.type(id))});
      }
      ColumnMap renamed;
      inputs.push_back(copy_with_new_columns(with_columns(level.plan, outputs), columns_, renamed));
      ColumnIds& ids = all.input_columns.emplace_back();
      for (const plan::Assignment& output : outputs) ids.push_back(renamed.at(output.id));
    }
    return Plan(std::move(all), std::move(inputs));
  }

 private:
  struct Level {
    Plan plan;
    ColumnSet keys;
    std::vector<Expr> measures;
  };

  static ColumnSet keys_of(const std::vector<Expr>& projection) {
    ColumnSet keys;
    for (const Expr& value : projection) add_columns(value, keys);
    return keys;
  }

  Plan shared(const Plan& plan) {
    return Plan(plan::Shared{columns_.add("level", TypeKind::kVoid), plan.outputs()}, {plan});
  }

  const Level& level_for(const ColumnSet& keys) {
    const Level& finer = *std::find_if(levels_.rbegin(), levels_.rend(), [&](const Level& level) {
      return std::ranges::includes(level.keys, keys);
    });
    if (finer.keys == keys) return finer;
    Level level{.keys = keys};
    plan::Aggregate merge;
    for (const ColumnId id : keys) merge.keys.push_back({id, columns_.reference(id)});
    // So that no rows give no total.
    if (keys.empty()) merge.keys.push_back({columns_.add("total", TypeKind::kBoolean), Expr::boolean(true)});
    for (const plan::Measure& measure : aggregate_.measures) {
      AggregateCall call =
          make_aggregate_call(measure.call.function, {finer.measures[level.measures.size()]});
      const ColumnId id = columns_.add(columns_.name(measure.id), call.type);
      merge.measures.push_back({id, std::move(call)});
      level.measures.push_back(columns_.reference(id));
    }
    level.plan = shared(Plan(std::move(merge), {finer.plan}));
    return levels_.emplace_back(std::move(level));
  }

  const plan::Aggregate& aggregate_;
  ColumnTable& columns_;
  std::vector<Level> levels_;
};

bool can_cascade(const Plan& plan) {
  const auto* aggregate = plan.as<plan::Aggregate>();
  const auto* expand = aggregate ? plan.input().as<plan::Expand>() : nullptr;
  const auto* finest = expand ? plan.input().input().as<plan::Aggregate>() : nullptr;
  if (!finest || expand->projections.size() > kMostSets || !groups_each_set_apart(*aggregate, *expand) ||
      !std::ranges::all_of(aggregate->measures, merges_itself)) {
    return false;
  }
  ColumnSet keys;
  for (const plan::Assignment& key : finest->keys) keys.insert(key.id);
  return std::ranges::includes(keys, used_columns(plan.input().node())) &&
         std::ranges::includes(output_set(plan.input().input()),
                               used_columns(plan::Aggregate{.measures = aggregate->measures}));
}

}  // namespace

Plan cascade_grouping_sets(const Plan& plan, RuleContext& context) {
  return rewrite_bottom_up(plan, [&](const Plan& node) {
    if (!can_cascade(node) || context.estimator.rows(node.input().input()) < kLeastGroups) return node;
    return Cascade(*node.as<plan::Aggregate>(), node.input().input(), context.columns)
        .union_of(node.input().as<plan::Expand>()->projections);
  });
}

}  // namespace jaldi
