#include "planner/optimizer/join_graph.h"

#include <algorithm>

#include "operators/expression/logic.h"
#include "planner/optimizer/predicates.h"
#include "planner/plan/join_hints.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

using plan::JoinType;
using Relations = JoinGraph::Relations;

bool is_within(const Relations& part, const Relations& whole) { return (part & ~whole).none(); }
bool overlaps(const Relations& first, const Relations& second) { return (first & second).any(); }

}  // namespace

bool JoinGraph::is_reorderable(const Plan& plan) {
  if (const auto* filter = plan.as<plan::Filter>())
    return filter->condition.is_deterministic() && is_reorderable(plan.input());
  const auto* join = plan.as<plan::Join>();
  return join && join->type != JoinType::kFull && join->type != JoinType::kSingle &&
         join->condition.is_deterministic() &&
         (!join->in_comparison || join->in_comparison.is_deterministic());
}

JoinGraph::JoinGraph(const Plan& root, const std::function<Plan(const Plan&)>& prepare)
    : root_hints_(hints_of(root).size()) {
  std::vector<Expr> terms;
  collect(root, kMaxRelations, terms);
  for (const Expr& term : terms) add_term(term);
  for (Relation& relation : relations_) relation.plan = prepare(relation.plan);
}

// Adds at most `room` relations.
void JoinGraph::collect(const Plan& plan, std::size_t room, std::vector<Expr>& terms) {
  // A subquery that a hint names must stay one input.
  if (room < 2 || !is_reorderable(plan) || hints_of(plan).size() > root_hints_)
    return add_relation(plan, std::nullopt);
  if (const auto* filter = plan.as<plan::Filter>()) {
    std::ranges::move(split_and(filter->condition), std::back_inserter(terms));
    return collect(plan.input(), room, terms);
  }
  const plan::Join& join = *plan.as<plan::Join>();
  const std::size_t before = relations_.size();
  collect(plan.input(0), room - 1, terms);
  if (join.type != JoinType::kInner) return add_relation(plan.input(1), join);
  collect(plan.input(1), room - (relations_.size() - before), terms);
  std::ranges::move(split_and(join.condition), std::back_inserter(terms));
}

void JoinGraph::add_relation(const Plan& plan, std::optional<plan::Join> attachment) {
  const std::size_t index = relations_.size();
  Relation relation{plan, std::move(attachment)};
  if (const auto& join = relation.attachment) {
    attachments_.set(index);
    relation.required = relations_of(join->condition);
    if (join->in_comparison) relation.required |= relations_of(join->in_comparison);
    // So that it waits for some relation, if its condition names none.
    if (relation.required.none()) relation.required.set(index - 1);
    if (join->type == JoinType::kMark) relation_of_column_[join->mark] = index;
  }
  for (const ColumnId id : plan.outputs()) relation_of_column_[id] = index;
  relations_.push_back(std::move(relation));
}

void JoinGraph::add_term(const Expr& term) {
  Relations named = relations_of(term);
  if (equates_columns(term) && !overlaps(named, attachments_))
    return equate(term.arguments()[0], term.arguments()[1]);
  if (named.none()) named.set(0);
  Predicate& predicate = predicates_.emplace_back(term, named);
  if (term.is_call(calls::kEqual) || term.is_call(calls::kNullSafeEqual)) {
    predicate.left = relations_of(term.arguments()[0]);
    predicate.right = relations_of(term.arguments()[1]);
  }
}

void JoinGraph::equate(const Expr& first, const Expr& second) {
  Equivalence merged{{first, second}, relations_of(first) | relations_of(second)};
  std::erase_if(equivalences_, [&](const Equivalence& other) {
    const auto is_new = [&](const Expr& column) { return column != first && column != second; };
    if (std::ranges::all_of(other.columns, is_new)) return false;
    std::ranges::copy_if(other.columns, std::back_inserter(merged.columns), is_new);
    merged.relations |= other.relations;
    return true;
  });
  equivalences_.push_back(std::move(merged));
}

Relations JoinGraph::relations_of(const Expr& expr) const {
  Relations named;
  for (const ColumnId id : columns_of(expr)) {
    if (const auto found = relation_of_column_.find(id); found != relation_of_column_.end())
      named.set(found->second);
  }
  return named;
}

std::vector<JoinGraph::Tree> JoinGraph::leaves() const {
  std::vector<Tree> trees;
  for (const Relation& relation : relations_) {
    const Relations self = Relations().set(trees.size());
    std::vector<Expr> terms;
    for (const Predicate& predicate : predicates_) {
      if (predicate.relations == self && !relation.attachment) terms.push_back(predicate.term);
    }
    for (const Equivalence& equal : equivalences_) {
      const Expr* first = nullptr;
      for (const Expr& column : equal.columns) {
        if (relations_of(column) != self) continue;
        if (first) terms.push_back(make_call(calls::kEqual, {*first, column}));
        first = &column;
      }
    }
    trees.push_back({self, with_filter(relation.plan, std::move(terms))});
  }
  return trees;
}

const JoinGraph::Relation* JoinGraph::lone_attachment(const Relations& set) const {
  if (!is_within(set, attachments_)) return nullptr;
  std::size_t index = 0;
  while (!set.test(index)) ++index;
  return &relations_[index];
}

JoinGraph::Link JoinGraph::link(const Relations& first, const Relations& second) const {
  if (const Relation* attached = lone_attachment(second)) {
    return !lone_attachment(first) && is_within(attached->required, first) ? Link::kKeys : Link::kIllegal;
  }
  if (lone_attachment(first)) return link(second, first);
  const auto spans_both = [&](const Relations& named) {
    return overlaps(named, first) && overlaps(named, second);
  };
  if (std::ranges::any_of(equivalences_, spans_both, &Equivalence::relations)) return Link::kKeys;
  Link found = Link::kCross;
  for (const Predicate& predicate : predicates_) {
    if (!spans_both(predicate.relations) || !is_within(predicate.relations, first | second)) continue;
    if (predicate.left.any() && predicate.right.any() && !spans_both(predicate.left) &&
        !spans_both(predicate.right)) {
      return Link::kKeys;
    }
    found = Link::kCondition;
  }
  return found;
}

std::vector<Expr> JoinGraph::terms_between(const Relations& first, const Relations& second) const {
  std::vector<Expr> terms;
  for (const Equivalence& equal : equivalences_) {
    if (!overlaps(equal.relations, first) || !overlaps(equal.relations, second)) continue;
    const auto member_of = [&](const Relations& side) {
      return *std::ranges::find_if(equal.columns,
                                   [&](const Expr& column) { return overlaps(relations_of(column), side); });
    };
    terms.push_back(make_call(calls::kEqual, {member_of(first), member_of(second)}));
  }
  for (const Predicate& predicate : predicates_) {
    const bool is_applied = is_within(predicate.relations, first) ||
                            (is_within(predicate.relations, second) && !lone_attachment(second));
    if (!is_applied && is_within(predicate.relations, first | second)) terms.push_back(predicate.term);
  }
  return terms;
}

JoinGraph::Tree JoinGraph::join(const Tree& first, const Tree& second) const {
  if (lone_attachment(first.relations)) return join(second, first);
  std::vector<Expr> terms = terms_between(first.relations, second.relations);
  const Relation* attached = lone_attachment(second.relations);
  return {first.relations | second.relations,
          attached ? with_filter(Plan(*attached->attachment, {first.plan, second.plan}), std::move(terms))
                   : make_join(JoinType::kInner, first.plan, second.plan, std::move(terms))};
}

}  // namespace jaldi
