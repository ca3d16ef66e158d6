// Most subqueries name outer columns only in filters that can be lifted into the join's condition. The others
// are computed once for each distinct value of those columns (domain_join.cpp).

#include <algorithm>
#include <utility>

#include "operators/expression/logic.h"
#include "planner/optimizer/domain_join.h"
#include "planner/optimizer/rules.h"
#include "planner/plan/join_keys.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

using plan::JoinType;

/// Stands for Filter(terms, plan), where only the terms name outer columns.
struct Lifted {
  Plan plan;
  std::vector<Expr> terms;
};

class Decorrelator {
 public:
  Decorrelator(Plan left, ColumnTable& columns)
      : left_(std::move(left)), outer_(output_set(left_)), columns_(columns) {}

  Plan join_with(plan::Join join, Plan right) {
    join.lateral = false;
    if (join.type == JoinType::kMark && !join.in_comparison && split_and(join.condition).empty()) {
      right = existence_of(right);
    }
    if (auto lifted = lift(right)) {
      std::ranges::move(split_and(join.condition), std::back_inserter(lifted->terms));
      join.condition = make_and(std::move(lifted->terms));
      return Plan(join, {left_, lifted->plan});
    }
    if (const auto joined = split_and(join.condition).empty() ? join_one_row(right) : std::nullopt) {
      if (join.type == JoinType::kSingle) return *joined;
      if (join.type == JoinType::kMark) {
        return with_columns(*joined,
                            {{join.mark, join.in_comparison ? join.in_comparison : Expr::boolean(true)}});
      }
    }
    return join_over_domain(join, left_, right, columns_);
  }

 private:
  // Without what cannot change whether there is a row.
  static Plan existence_of(const Plan& plan) {
    const auto* limit = plan.as<plan::Limit>();
    const auto* aggregate = plan.as<plan::Aggregate>();
    const bool is_irrelevant =
        plan.as<plan::Project>() || plan.as<plan::Sort>() || plan.as<plan::Distribute>() ||
        (limit && limit->rows > 0 && limit->offset == 0) || (aggregate && !aggregate->keys.empty());
    return is_irrelevant ? existence_of(plan.input()) : plan;
  }

  // An aggregate without keys has a row for each left row, also for one that matches nothing.
  std::optional<Plan> join_one_row(const Plan& right) {
    if (right.as<plan::Project>()) {
      const auto input = join_one_row(right.input());
      return input ? std::optional(right.with_inputs({*input})) : std::nullopt;
    }
    const auto* aggregate = right.as<plan::Aggregate>();
    if (!aggregate || !aggregate->keys.empty() || reads_outer(right.node())) return std::nullopt;
    plan::Aggregate grouped = *aggregate;
    std::vector<plan::Assignment> results = allow_for_missing_groups(grouped, columns_);
    auto lifted = lift_over_aggregate(std::move(grouped), right.input());
    if (!lifted) return std::nullopt;
    return with_columns(make_join(JoinType::kLeft, left_, lifted->plan, std::move(lifted->terms)),
                        std::move(results));
  }

  std::optional<Lifted> lift(const Plan& plan) {
    if (!plan_names_any(plan, outer_)) return Lifted{plan, {}};
    if (const auto* filter = plan.as<plan::Filter>()) {
      auto lifted = lift(plan.input());
      if (lifted) lifted->plan = with_filter(lifted->plan, lift_terms(filter->condition, *lifted));
      return lifted;
    }
    if (const auto* join = plan.as<plan::Join>()) return lift_over_join(*join, plan);
    if (reads_outer(plan.node())) return std::nullopt;
    if (plan.as<plan::Project>() || plan.as<plan::Sort>() || plan.as<plan::Expand>() ||
        plan.as<plan::Explode>()) {
      auto lifted = lift(plan.input());
      if (lifted) lifted->plan = plan.with_inputs({lifted->plan});
      return lifted;
    }
    const auto* aggregate = plan.as<plan::Aggregate>();
    if (aggregate && !aggregate->keys.empty()) return lift_over_aggregate(*aggregate, plan.input());
    return std::nullopt;
  }

  // Moves the terms that name outer columns to `lifted`, and returns the others.
  std::vector<Expr> lift_terms(const Expr& condition, Lifted& lifted) const {
    std::vector<Expr> kept;
    for (const Expr& term : split_and(condition))
      (names_any(term, outer_) ? lifted.terms : kept).push_back(term);
    return kept;
  }

  std::optional<Lifted> lift_over_join(plan::Join join, const Plan& plan) {
    auto left = join.type == JoinType::kFull ? std::nullopt : lift(plan.input(0));
    auto right = left ? lift(plan.input(1)) : std::nullopt;
    if (!right) return std::nullopt;
    if (join.type == JoinType::kInner) {
      std::ranges::move(right->terms, std::back_inserter(left->terms));
      join.condition = make_and(lift_terms(join.condition, *left));
    } else if (!right->terms.empty() || reads_outer(join)) {
      return std::nullopt;
    }
    left->plan = Plan(join, {left->plan, right->plan});
    return left;
  }

  // inner = outer passes a group's rows all or none, once `inner` is one of the keys.
  std::optional<Lifted> lift_over_aggregate(plan::Aggregate aggregate, const Plan& input) {
    auto lifted = lift(input);
    if (!lifted) return std::nullopt;
    const ColumnSet inner = output_set(lifted->plan);
    for (Expr& term : lifted->terms) {
      const auto key = as_join_key(term, outer_, inner);
      if (!key) return std::nullopt;
      auto group = std::ranges::find(aggregate.keys, key->right, &plan::Assignment::value);
      if (group == aggregate.keys.end()) {
        const ColumnId id =
            key->right.is_column() ? key->right.column_id() : columns_.add("key", key->right.type());
        group = aggregate.keys.insert(group, {id, key->right});
      }
      term = term.with_arguments({key->left, columns_.reference(group->id)});
    }
    lifted->plan = Plan(std::move(aggregate), {lifted->plan});
    return lifted;
  }

  [[nodiscard]] bool reads_outer(const Plan::Node& node) const { return names_any(node, outer_); }

  Plan left_;
  ColumnSet outer_;
  ColumnTable& columns_;
};

}  // namespace

Plan decorrelate(const Plan& plan, RuleContext& context) {
  return rewrite_bottom_up(plan, [&](const Plan& node) {
    const auto* join = node.as<plan::Join>();
    return join && join->lateral
               ? Decorrelator(node.input(0), context.columns).join_with(*join, node.input(1))
               : node;
  });
}

}  // namespace jaldi
