#include <algorithm>
#include <unordered_set>
#include <utility>

#include "operators/expression/logic.h"
#include "planner/optimizer/predicates.h"
#include "planner/optimizer/rules.h"
#include "planner/optimizer/simplify_logic.h"
#include "planner/plan/join_keys.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

using plan::JoinType;
using Terms = std::vector<Expr>;

// Inlining through many projections could otherwise double a term's size at each.
constexpr int kMaxInlinedNodes = 200;

/// Filter(terms, plan), with the terms moved down. All of them are deterministic.
Plan push(const Plan& plan, Terms terms);

template <typename Test>
Terms extract_if(Terms& terms, Test test) {
  const auto taken = std::ranges::stable_partition(terms, [&](const Expr& term) { return !test(term); });
  Terms result(taken.begin(), taken.end());
  terms.erase(taken.begin(), taken.end());
  return result;
}

void append(Terms& terms, const Terms& more) { terms.insert(terms.end(), more.begin(), more.end()); }

Terms without_repeats(Terms terms) {
  std::unordered_set<Expr> seen;
  std::erase_if(terms,
                [&](const Expr& term) { return term.is_deterministic() && !seen.insert(term).second; });
  return terms;
}

bool has_at_most(const Expr& expr, int& nodes) {
  return expr.is_literal() ||
         (--nodes >= 0 && std::ranges::all_of(expr.arguments(), [&](const Expr& argument) {
           return has_at_most(argument, nodes);
         }));
}

// Takes out the terms that can be said in terms of the input, with the assignments inlined.
Terms extract_inlined(Terms& terms, const std::vector<plan::Assignment>& assignments,
                      const ColumnSet& opaque) {
  Terms below;
  std::erase_if(terms, [&](const Expr& term) {
    if (names_any(term, opaque)) return false;
    const Expr inlined = inline_assignments(term, assignments);
    int nodes = kMaxInlinedNodes;
    if (!inlined.is_deterministic() || (inlined != term && !has_at_most(inlined, nodes))) return false;
    append(below, split_and(inlined == term ? term : simplified_condition(inlined)));
    return true;
  });
  return below;
}

Terms implied_terms(const Terms& terms, const ColumnSet& columns) {
  Terms implied;
  for (const Expr& term : terms) {
    if (auto weaker = implied_condition(term, columns)) implied.push_back(std::move(*weaker));
  }
  return implied;
}

const Plan& below_projections(const Plan& plan) {
  return plan.as<plan::Project>() ? below_projections(plan.input()) : plan;
}

bool has_no_rows(const Plan& plan) {
  if (plan.as<plan::Project>() || plan.as<plan::Filter>()) return has_no_rows(plan.input());
  return plan.as<plan::Values>() && plan.as<plan::Values>()->rows.empty();
}

Plan keep_above(const Plan& plan, Terms below, Terms above) {
  return with_filter(plan.with_inputs({push(plan.input(), std::move(below))}), std::move(above));
}

/// The highest number that `term` lets the column have.
std::optional<Int128> highest_number(const Expr& term, ColumnId id) {
  if (term.arguments().size() != 2) return std::nullopt;
  const bool is_flipped = term.arguments()[0].is_literal();
  const Expr &column = term.arguments()[is_flipped], &bound = term.arguments()[!is_flipped];
  if (!column.is_column() || column.column_id() != id || !bound.is_literal() || !bound.type().is_integer() ||
      bound.value().is_null()) {
    return std::nullopt;
  }
  if (term.is_call(is_flipped ? calls::kGreater : calls::kLess)) return bound.value().as_integer() - 1;
  const bool includes =
      term.is_call(calls::kEqual) || term.is_call(is_flipped ? calls::kGreaterEqual : calls::kLessEqual);
  return includes ? std::optional(bound.value().as_integer()) : std::nullopt;
}

Plan push_into_window(const Plan& plan, plan::Window window, Terms terms) {
  ColumnSet keys;
  for (const Expr& key : window.partition_by) {
    if (key.is_column()) keys.insert(key.column_id());
  }
  Terms below = extract_if(terms, [&](const Expr& term) { return names_only(term, keys); });
  const bool only_numbers_rows =
      std::ranges::all_of(window.functions, [](const plan::Window::Function& function) {
        return function.window.call.function == "row_number" || function.window.call.function == "rank";
      });
  for (const Expr& term : only_numbers_rows ? terms : Terms()) {
    for (const plan::Window::Function& function : window.functions) {
      if (const auto highest = highest_number(term, function.id))
        window.wanted_rows = std::clamp<Int128>(*highest, 0, window.wanted_rows.value_or(UINT64_MAX));
    }
  }
  return keep_above(Plan(std::move(window), plan.inputs()), std::move(below), std::move(terms));
}

Plan push_into_aggregate(const Plan& plan, const plan::Aggregate& aggregate, Terms terms) {
  // Without keys it yields a row even when no row reaches it.
  if (aggregate.keys.empty()) return keep_above(plan, {}, std::move(terms));
  ColumnSet measures;
  for (const plan::Measure& measure : aggregate.measures) measures.insert(measure.id);
  Terms below = extract_inlined(terms, aggregate.keys, measures);
  ColumnSet keys;
  for (const plan::Assignment& key : aggregate.keys) keys.insert(key.id);
  Terms implied = implied_terms(terms, keys);
  append(below, extract_inlined(implied, aggregate.keys, {}));
  return keep_above(plan, std::move(below), std::move(terms));
}

// Drops the projections whose rows cannot pass, and the input rows of which no projection's can.
Plan push_into_expand(const Plan& plan, plan::Expand expand, Terms terms) {
  Terms below = extract_inlined(terms, {}, {expand.columns.begin(), expand.columns.end()});
  std::vector<std::vector<Expr>> passing;
  Terms alternatives;
  for (const std::vector<Expr>& projection : expand.projections) {
    std::vector<plan::Assignment> assignments;
    for (const Expr& value : projection) assignments.push_back({expand.columns[assignments.size()], value});
    Terms own = terms;
    own = extract_inlined(own, assignments, {});
    if (std::ranges::any_of(own, is_never_true)) continue;
    passing.push_back(projection);
    alternatives.push_back(make_and(std::move(own)));
  }
  alternatives = without_repeats(std::move(alternatives));
  if (alternatives.size() == 1) append(below, split_and(alternatives.front()));
  if (!passing.empty()) expand.projections = std::move(passing);
  return with_filter(Plan(std::move(expand), {push(plan.input(), std::move(below))}), std::move(terms));
}

Plan push_into_union(const Plan& plan, const plan::UnionAll& all, const Terms& terms) {
  plan::UnionAll kept{all.columns};
  std::vector<Plan> inputs;
  for (std::size_t input = 0; input < plan.inputs().size(); ++input) {
    ColumnMap renamed;
    for (std::size_t i = 0; i < all.columns.size(); ++i)
      renamed[all.columns[i]] = all.input_columns[input][i];
    Terms own;
    for (const Expr& term : terms) own.push_back(rename_columns(term, renamed));
    Plan branch = push(plan.input(input), std::move(own));
    if (has_no_rows(branch)) continue;
    inputs.push_back(std::move(branch));
    kept.input_columns.push_back(all.input_columns[input]);
  }
  return inputs.empty() ? Plan(plan::Values{all.columns}) : Plan(std::move(kept), std::move(inputs));
}

// Whether at most one right row can match a left row, because the right input groups by the join's keys.
bool matches_at_most_once(const Plan& join) {
  const Plan* right = &below_projections(join.input(1));
  while (right->as<plan::Filter>()) right = &below_projections(right->input());
  const auto* aggregate = right->as<plan::Aggregate>();
  if (!aggregate) return false;
  const std::vector<EquiKey> keys = split_join_condition(join).keys;
  return std::ranges::all_of(aggregate->keys, [&](const plan::Assignment& group) {
    return std::ranges::any_of(
        keys, [&](const EquiKey& key) { return key.right.is_column() && key.right.column_id() == group.id; });
  });
}

// Whether an outer join among the plan's topmost joins may put NULL in the column.
bool is_padded(const Plan& plan, ColumnId id) {
  const auto* join = plan.as<plan::Join>();
  if (!join && !plan.as<plan::Filter>()) return false;
  if (join && join->type == JoinType::kFull) return true;
  if (yields(plan.input(0), id)) return is_padded(plan.input(0), id);
  return join &&
         (join->type == JoinType::kLeft || (join->type == JoinType::kInner && is_padded(plan.input(1), id)));
}

class JoinPusher {
 public:
  JoinPusher(const Plan& plan, Terms above)
      : plan_(plan),
        join_(*plan.as<plan::Join>()),
        left_(plan.input(0)),
        right_(plan.input(1)),
        left_columns_(output_set(left_)),
        right_columns_(output_set(right_)),
        above_(std::move(above)),
        condition_(split_and(join_.condition)) {}

  Plan push_all() {
    if (!join_.lateral) simplify_type();
    if (join_.type == JoinType::kInner && !join_.lateral) append(condition_, std::exchange(above_, {}));
    const bool drops_unmatched = join_.type == JoinType::kInner || join_.type == JoinType::kSemi;
    Terms to_left;
    Terms to_right;
    if (join_.type != JoinType::kFull) {
      ColumnSet not_left = right_columns_;
      if (join_.type == JoinType::kMark) not_left.insert(join_.mark);
      to_left = extract_for(above_, left_columns_, not_left);
      if (drops_unmatched) append(to_left, extract_for(condition_, left_columns_, not_left));
      to_right = extract_for(condition_, right_columns_, left_columns_);
      const Terms for_left = drops_unmatched ? carried_over_keys(to_right, left_columns_) : Terms();
      append(to_right, carried_over_keys(to_left, right_columns_));
      append(to_left, for_left);
      if (drops_unmatched) append(to_left, tests_of_padding(left_, left_columns_));
      append(to_right, tests_of_padding(right_, right_columns_));
    }
    join_.condition = make_and(without_repeats(std::move(condition_)));
    const Plan joined(join_, {push(left_, std::move(to_left)), push(right_, std::move(to_right))});
    return with_filter(with_columns(joined, std::move(known_mark_)), std::move(above_));
  }

 private:
  void simplify_type() {
    if (join_.type == JoinType::kMark) decide_mark();
    if (join_.type == JoinType::kSingle && matches_at_most_once(plan_)) join_.type = JoinType::kLeft;
    if (join_.type == JoinType::kSingle && condition_.empty()) isolate_scalar();
    if (join_.type == JoinType::kFull && is_rejected(right_columns_)) {
      std::swap(left_, right_);
      std::swap(left_columns_, right_columns_);
    }
    if (join_.type == JoinType::kFull && is_rejected(left_columns_)) join_.type = JoinType::kLeft;
    if (join_.type == JoinType::kLeft && (is_rejected(right_columns_) || always_matches())) {
      join_.type = JoinType::kInner;
    }
  }

  // As a relation of exactly one row, a subquery's value can be joined first with the table that it filters.
  void isolate_scalar() {
    const auto tests_it = [&](const Expr& term) { return names_any(term, right_columns_); };
    if (left_.as<plan::Values>() || always_matches() || std::ranges::none_of(above_, tests_it)) return;
    right_ = make_join(JoinType::kSingle, Plan(plan::Values{.rows = {{}}}), right_, {});
    join_.type = JoinType::kInner;
  }

  // A row that an outer join has padded meets none of this join's equalities, so that join can be an inner
  // one.
  [[nodiscard]] Terms tests_of_padding(const Plan& side, const ColumnSet& columns) const {
    Terms tests;
    for (const Expr& term : condition_) {
      if (!equates_columns(term)) continue;
      for (const Expr& key : term.arguments()) {
        if (columns.contains(key.column_id()) && is_padded(side, key.column_id()))
          tests.push_back(make_call(calls::kIsNotNull, {key}));
      }
    }
    return tests;
  }

  // A filter on the mark itself makes it a semi or anti join.
  void decide_mark() {
    const Expr mark = Expr::column(join_.mark, TypeKind::kBoolean);
    if (std::erase(above_, mark) > 0) {
      join_.type = JoinType::kSemi;
      if (join_.in_comparison) condition_.push_back(std::exchange(join_.in_comparison, {}));
    } else if (std::erase(above_, make_call(calls::kNot, {mark})) > 0) {
      join_.type = JoinType::kAnti;
    } else {
      return;
    }
    known_mark_.push_back({join_.mark, Expr::boolean(join_.type == JoinType::kSemi)});
    right_columns_.insert(join_.mark);
  }

  [[nodiscard]] bool is_rejected(const ColumnSet& nulls) const {
    return std::ranges::any_of(above_, [&](const Expr& term) { return rejects_nulls(term, nulls); });
  }

  [[nodiscard]] bool always_matches() const {
    const auto* aggregate = below_projections(right_).as<plan::Aggregate>();
    return condition_.empty() && aggregate && aggregate->keys.empty();
  }

  // The terms that do not name `other`, and what the remaining ones imply for `side`.
  static Terms extract_for(Terms& terms, const ColumnSet& side, const ColumnSet& other) {
    Terms own = extract_if(
        terms, [&](const Expr& term) { return term.is_deterministic() && !names_any(term, other); });
    append(own, implied_terms(terms, side));
    return own;
  }

  // Under a = b, a test of `a` against literals holds for `b` too.
  [[nodiscard]] Terms carried_over_keys(const Terms& terms, const ColumnSet& target) const {
    Terms carried;
    for (const Expr& equality : condition_) {
      if (!equates_columns(equality)) continue;
      ColumnId from = equality.arguments()[0].column_id();
      ColumnId to = equality.arguments()[1].column_id();
      if (target.contains(from)) std::swap(from, to);
      for (const Expr& term : terms) {
        if (target.contains(to) && column_tested_by(term) == from)
          carried.push_back(rename_columns(term, {{from, to}}));
      }
    }
    return carried;
  }

  const Plan& plan_;
  plan::Join join_;
  Plan left_;
  Plan right_;
  ColumnSet left_columns_;
  ColumnSet right_columns_;
  Terms above_;
  Terms condition_;
  std::vector<plan::Assignment> known_mark_;
};

Plan push(const Plan& plan, Terms terms) {
  if (std::ranges::any_of(terms, is_never_true)) return Plan(plan::Values{plan.outputs()});
  terms = without_repeats(std::move(terms));
  if (const auto* filter = plan.as<plan::Filter>()) {
    Terms own = split_and(filter->condition);
    Terms below = extract_if(own, [](const Expr& term) { return term.is_deterministic(); });
    append(below, terms);
    return with_filter(push(plan.input(), std::move(below)), std::move(own));
  }
  if (const auto* project = plan.as<plan::Project>()) {
    Terms below = extract_inlined(terms, project->columns, {});
    return keep_above(plan, std::move(below), std::move(terms));
  }
  if (const auto* expand = plan.as<plan::Expand>()) return push_into_expand(plan, *expand, std::move(terms));
  if (const auto* explode = plan.as<plan::Explode>()) {
    ColumnSet own(explode->columns.begin(), explode->columns.end());
    if (explode->position) own.insert(*explode->position);
    Terms below = extract_inlined(terms, {}, own);
    return keep_above(plan, std::move(below), std::move(terms));
  }
  if (const auto* aggregate = plan.as<plan::Aggregate>())
    return push_into_aggregate(plan, *aggregate, std::move(terms));
  if (const auto* window = plan.as<plan::Window>()) return push_into_window(plan, *window, std::move(terms));
  if (const auto* all = plan.as<plan::UnionAll>()) return push_into_union(plan, *all, terms);
  if (plan.as<plan::Join>()) return JoinPusher(plan, std::move(terms)).push_all();
  if (plan.as<plan::Sort>() || plan.as<plan::Distribute>()) return keep_above(plan, std::move(terms), {});
  return with_filter(map_inputs(plan, [](const Plan& input) { return push(input, {}); }), std::move(terms));
}

}  // namespace

Plan push_filters(const Plan& plan, RuleContext& /*context*/) { return push(plan, {}); }

}  // namespace jaldi
