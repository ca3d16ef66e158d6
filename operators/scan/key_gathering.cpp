#include "operators/scan/key_gathering.h"

#include <algorithm>
#include <utility>

#include "operators/expression/evaluator.h"

namespace jaldi {
namespace {

class KeyCollector final : public Operator {
 public:
  KeyCollector(std::span<const Expr> keys, std::vector<KeySet*> sets) : keys_(keys), sets_(std::move(sets)) {}

  /// It never has enough, since a join may be reading the same edge.
  Demand push(const Batch& input, Emitter& /*out*/) override {
    if (std::ranges::all_of(sets_, &KeySet::has_given_up)) return Demand::kMore;
    const std::vector<Column> keys = keys_.evaluate(input);
    for (std::size_t i = 0; i < keys.size(); ++i) sets_[i]->add(keys[i]);
    return Demand::kMore;
  }

 private:
  Evaluator keys_;
  std::vector<KeySet*> sets_;
};

class KeySetFiller final : public Operator {
 public:
  explicit KeySetFiller(std::vector<KeySet*> sets) : sets_(std::move(sets)) {}

  Demand finish(Emitter& /*out*/) override {
    if (!sets_.back()->fill_some()) sets_.pop_back();
    return sets_.empty() ? Demand::kEnough : Demand::kAgain;
  }

 private:
  std::vector<KeySet*> sets_;
};

}  // namespace

KeyGathering::KeyGathering(const ScanPlan& plan, bool broadcast, MemoryBudget& memory) {
  for (const ScanPlan::KeyFilter& filter : plan.key_filters) {
    if (filter.is_broadcast != broadcast) continue;
    sets_by_column_.emplace_back(filter.column, std::make_unique<KeySet>(filter.key.type(), memory));
    edges_[filter.from].keys.push_back(filter.key);
    edges_[filter.from].sets.push_back(sets_by_column_.back().second.get());
  }
}

std::optional<Round> KeyGathering::next_round() {
  if (!edges_.empty()) {
    auto node = edges_.extract(edges_.begin());
    return Round{.input = node.key(), .make_operator = [edge = std::move(node.mapped())] {
                   return std::make_unique<KeyCollector>(edge.keys, edge.sets);
                 }};
  }
  if (sets_by_column_.empty() || std::exchange(is_filled_, true)) return std::nullopt;
  std::vector<KeySet*> sets;
  for (const auto& [column, set] : sets_by_column_) {
    set->lay_out();
    sets.push_back(set.get());
  }
  return Round{.make_operator = [sets] { return std::make_unique<KeySetFiller>(sets); }};
}

void KeyGathering::append_tests(std::vector<KeyTest>& tests) const {
  for (const auto& [column, set] : sets_by_column_) {
    if (!set->has_given_up()) tests.push_back({column, set.get()});
  }
}

}  // namespace jaldi
