// The lower aggregate groups by the keys and the DISTINCT arguments, so the upper one sees each value once.
// With several lists of arguments, each row is first repeated for each list with the others NULL, which
// aggregate functions ignore. Plain measures are computed below. Beside one list, they are merged above if
// they can be; otherwise they are picked from a repeat of their own.

#include <algorithm>

#include "operators/expression/logic.h"
#include "planner/optimizer/rules.h"
#include "planner/optimizer/split_measures.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

class DistinctSplitter {
 public:
  DistinctSplitter(const plan::Aggregate& original, ColumnTable& columns)
      : original_(original), columns_(columns) {
    for (const plan::Measure& measure : original.measures) {
      if (!measure.distinct) {
        plain_.push_back(measure);
      } else if (std::ranges::find(lists_, measure.call.arguments) == lists_.end()) {
        lists_.push_back(measure.call.arguments);
      }
    }
  }

  Plan split(Plan input) {
    lower_.keys = original_.keys;
    for (const plan::Assignment& key : original_.keys)
      upper_.keys.push_back({key.id, columns_.reference(key.id)});
    std::vector<plan::Assignment> results;
    std::optional<SplitMeasures> merged =
        lists_.size() == 1 ? split_measures(plain_, columns_) : std::nullopt;
    if (merged) {
      list_columns_.emplace_back();
      for (const Expr& argument : lists_[0]) list_columns_[0].push_back(add_lower_key(argument));
      lower_.measures = std::move(merged->lower);
      upper_.measures = std::move(merged->upper);
      results = std::move(merged->results);
    } else {
      input = repeat_for_each_list(std::move(input));
    }
    for (const plan::Measure& measure : original_.measures) {
      if (measure.distinct) {
        upper_.measures.push_back({measure.id, measure.call});
        upper_.measures.back().call.arguments =
            list_columns_[std::ranges::find(lists_, measure.call.arguments) - lists_.begin()];
      } else if (!merged) {
        results.push_back({measure.id, carry_plain(measure)});
      }
    }
    return with_columns(Plan(upper_, {Plan(lower_, {std::move(input)})}), std::move(results));
  }

 private:
  Expr add_lower_key(const Expr& value) {
    const ColumnId id =
        columns_.add(value.is_column() ? columns_.name(value.column_id()) : "distinct", value.type());
    lower_.keys.push_back({id, value});
    return columns_.reference(id);
  }

  Plan repeat_for_each_list(Plan input) {
    plan::Expand expand;
    expand.projections.resize(lists_.size() + (plain_.empty() ? 0 : 1));
    const auto add_column = [&](const Expr& value, std::size_t set_in) {
      for (std::size_t i = 0; i < expand.projections.size(); ++i) {
        expand.projections[i].push_back(i == set_in ? value : Expr::literal({}, value.type()));
      }
      return add_lower_key(
          columns_.reference(expand.columns.emplace_back(columns_.add("distinct", value.type()))));
    };
    for (std::size_t list = 0; list < lists_.size(); ++list) {
      list_columns_.emplace_back();
      for (const Expr& argument : lists_[list]) list_columns_.back().push_back(add_column(argument, list));
    }
    if (!plain_.empty()) is_plain_ = add_column(Expr::boolean(true), lists_.size());
    return Plan(std::move(expand), {std::move(input)});
  }

  Expr carry_plain(const plan::Measure& measure) {
    const Type& type = measure.call.type;
    const ColumnId below = columns_.add(columns_.name(measure.id), type);
    const ColumnId above = columns_.add(columns_.name(measure.id), type);
    lower_.measures.push_back({below, measure.call});
    const Expr picked =
        make_call(calls::kCase, {is_plain_, columns_.reference(below), Expr::literal({}, type)});
    upper_.measures.push_back({above, make_aggregate_call("any_value", {picked})});
    return or_result_of_no_rows(columns_.reference(above), measure.call);
  }

  const plan::Aggregate& original_;
  ColumnTable& columns_;
  std::vector<plan::Measure> plain_;
  std::vector<std::vector<Expr>> lists_;
  /// What the upper aggregate reads for each of `lists_`.
  std::vector<std::vector<Expr>> list_columns_;
  Expr is_plain_;
  plan::Aggregate lower_;
  plan::Aggregate upper_;
};

/// Whether a subquery has put the rows in an order that collect_set is to keep.
bool has_chosen_order(const Plan& plan) {
  return plan.as<plan::Sort>() || plan.as<plan::Distribute>() ||
         std::ranges::any_of(plan.inputs(), has_chosen_order);
}

}  // namespace

Plan split_large_sets(const Plan& plan, RuleContext& context) {
  // Fewer rows are often read by one thread, and people count on their order then.
  constexpr double kManyRows = 2e6;
  return rewrite_bottom_up(plan, [&](const Plan& node) {
    const auto* aggregate = node.as<plan::Aggregate>();
    const auto is_same_set = [&](const plan::Measure& measure) {
      return measure.call.function == "collect_set" && measure.call == aggregate->measures.front().call;
    };
    if (!aggregate || aggregate->measures.empty() || !std::ranges::all_of(aggregate->measures, is_same_set) ||
        has_chosen_order(node.input()) || context.estimator.rows(node.input()) < kManyRows) {
      return node;
    }
    plan::Aggregate lists = *aggregate;
    for (plan::Measure& measure : lists.measures) {
      measure = {measure.id, make_aggregate_call("collect_list", measure.call.arguments), true};
    }
    return DistinctSplitter(lists, context.columns).split(node.input());
  });
}

Plan split_distinct_aggregates(const Plan& plan, RuleContext& context) {
  return rewrite_bottom_up(plan, [&](const Plan& node) {
    const auto* aggregate = node.as<plan::Aggregate>();
    if (!aggregate || std::ranges::none_of(aggregate->measures, &plan::Measure::distinct)) return node;
    return DistinctSplitter(*aggregate, context.columns).split(node.input());
  });
}

}  // namespace jaldi
