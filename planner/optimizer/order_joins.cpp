#include <algorithm>
#include <bit>
#include <map>

#include "planner/optimizer/join_graph.h"
#include "planner/optimizer/rules.h"
#include "planner/plan/join_hints.h"
#include "planner/plan/rewrite.h"
#include "planner/statistics/join_cost.h"

namespace jaldi {
namespace {

using Link = JoinGraph::Link;

// Up to this many trees, every order is considered; more are first joined greedily.
constexpr std::size_t kMaxExhaustive = 10;
// Only one of a join's inputs can be broadcast, so two that both ask for it meet only as a last resort.
constexpr double kClashingHintsCost = 1e18;

struct Candidate {
  JoinGraph::Tree tree;
  RelationSize size;
  double cost = 0;
  bool asks_for_broadcast = false;
};

class JoinOrderer {
 public:
  JoinOrderer(const JoinGraph& graph, RuleContext& context, const ColumnSet& read_later)
      : graph_(graph), context_(context), read_later_(read_later) {
    for (JoinGraph::Tree& leaf : graph.leaves()) {
      Candidate& tree = trees_.emplace_back(measured(std::move(leaf), 0));
      tree.asks_for_broadcast = std::ranges::any_of(hints_of(tree.tree.plan), [](const auto& hint) {
        return hint->kind == JoinHint::Kind::kBroadcast;
      });
    }
  }

  Plan best_plan() {
    while (trees_.size() > kMaxExhaustive) join_smallest_pair();
    auto best = search(/*allow_cross=*/false);
    if (!best) best = search(/*allow_cross=*/true);
    return best.value().tree.plan;
  }

 private:
  Candidate measured(JoinGraph::Tree tree, double cost) {
    RelationSize size{context_.estimator.rows(tree.plan)};
    for (const ColumnId id : tree.plan.outputs()) {
      if (read_later_.contains(id)) size.row_bytes += estimated_width(context_.columns.type(id));
    }
    return {std::move(tree), size, cost};
  }

  Candidate joined(const Candidate& first, const Candidate& second, double cost) {
    Candidate result = measured(graph_.join(first.tree, second.tree), cost);
    result.cost += output_cost(result.size);
    return result;
  }

  static double cost_of(const Candidate& first, const Candidate& second, Link link) {
    const double own = link == Link::kKeys ? std::min(hash_join_cost(first.size, second.size),
                                                      hash_join_cost(second.size, first.size))
                                           : nested_loop_cost(first.size, second.size);
    return first.cost + second.cost + own +
           (first.asks_for_broadcast && second.asks_for_broadcast ? kClashingHintsCost : 0);
  }

  std::optional<Candidate> search(bool allow_cross) {
    std::vector<std::optional<Candidate>> best(std::size_t{1} << trees_.size());
    for (std::size_t set = 1; set < best.size(); ++set) {
      if (std::has_single_bit(set)) {
        best[set] = trees_[std::countr_zero(set)];
        continue;
      }
      std::size_t best_part = 0;
      double best_cost = 0;
      for (std::size_t part = (set - 1) & set; part > (set ^ part); part = (part - 1) & set) {
        if (!best[part] || !best[set ^ part]) continue;
        const Link link = graph_.link(best[part]->tree.relations, best[set ^ part]->tree.relations);
        if (link == Link::kIllegal || (link == Link::kCross && !allow_cross)) continue;
        const double cost = cost_of(*best[part], *best[set ^ part], link);
        if (best_part == 0 || cost < best_cost) {
          best_part = part;
          best_cost = cost;
        }
      }
      if (best_part != 0) best[set] = joined(*best[set ^ best_part], *best[best_part], best_cost);
    }
    return best.back();
  }

  // Among the pairs with the best kind of link, the one that adds the fewest rows to its larger input.
  void join_smallest_pair() {
    std::pair<std::size_t, std::size_t> best;
    std::pair<Link, double> best_merit{Link::kIllegal, 0};
    for (std::size_t i = 0; i < trees_.size(); ++i) {
      for (std::size_t j = i + 1; j < trees_.size(); ++j) {
        const Link link = graph_.link(trees_[i].tree.relations, trees_[j].tree.relations);
        if (link == Link::kIllegal || link < best_merit.first) continue;
        const std::pair merit{link, -pair_cost(trees_[i], trees_[j], link)};
        if (merit > best_merit) {
          best = {i, j};
          best_merit = merit;
        }
      }
    }
    const auto [i, j] = best;
    trees_[i] = joined(trees_[i], trees_[j], cost_of(trees_[i], trees_[j], best_merit.first));
    trees_.erase(trees_.begin() + static_cast<std::ptrdiff_t>(j));
  }

  double pair_cost(const Candidate& first, const Candidate& second, Link link) {
    if (link != Link::kKeys) return first.size.rows * second.size.rows;
    const auto [entry, is_new] =
        pair_costs_.try_emplace({first.tree.plan.identity(), second.tree.plan.identity()});
    if (is_new) {
      entry->second = context_.estimator.rows(graph_.join(first.tree, second.tree).plan) -
                      std::max(first.size.rows, second.size.rows);
    }
    return entry->second;
  }

  const JoinGraph& graph_;
  RuleContext& context_;
  const ColumnSet& read_later_;
  std::vector<Candidate> trees_;
  std::map<std::pair<const void*, const void*>, double> pair_costs_;
};

Plan reorder(const Plan& plan, RuleContext& context, ColumnSet read_later) {
  if (!JoinGraph::is_reorderable(plan)) {
    read_later.merge(used_columns(plan.node()));
    return map_inputs(plan, [&](const Plan& input) {
      ColumnSet own;
      std::ranges::copy_if(input.outputs(), std::inserter(own, own.end()),
                           [&](ColumnId id) { return read_later.contains(id); });
      return reorder(input, context, std::move(own));
    });
  }
  const JoinGraph graph(
      plan, [&](const Plan& relation) { return reorder(relation, context, output_set(relation)); });
  return JoinOrderer(graph, context, read_later).best_plan();
}

}  // namespace

Plan order_joins(const Plan& plan, RuleContext& context) {
  return reorder(plan, context, {context.outputs.begin(), context.outputs.end()});
}

}  // namespace jaldi
