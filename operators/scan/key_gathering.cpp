#include "operators/scan/key_gathering.h"

#include <algorithm>
#include <utility>

#include "operators/expression/evaluator.h"
#include "operators/operators.pb.h"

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

KeyGathering::KeyGathering(const ScanPlan& plan, MemoryBudget& memory) : memory_(memory) {
  for (const ScanPlan::KeyFilter& filter : plan.key_filters) {
    if (!filter.is_broadcast) sets_.push_back({filter});
  }
}

KeyGathering::KeyGathering(const ScanPlan& plan, const proto::Scan& step, const StageContext& context)
    : memory_(*context.vertex.resources.memory) {
  for (int i = 0; i < step.key_filter_size(); ++i) {
    const ScanPlan::KeyFilter& filter = plan.key_filters.at(i);
    if (!filter.is_broadcast) continue;
    sets_.push_back({filter, WarmInput(filter.from, step.key_filter(i), {{"", filter.key.type()}}, context)});
  }
}

std::optional<Round> KeyGathering::next_round() {
  if (state_ == State::kUnread) find_or_make_sets();
  if (!edges_.empty()) {
    auto node = edges_.extract(edges_.begin());
    return Round{.input = node.key(), .make_operator = [edge = std::move(node.mapped())] {
                   return std::make_unique<KeyCollector>(edge.keys, edge.sets);
                 }};
  }
  if (state_ == State::kReading) return filling_round();
  if (state_ == State::kFilling) keep_warm();
  return std::nullopt;
}

void KeyGathering::find_or_make_sets() {
  state_ = State::kReading;
  for (auto& [filter, warm, set, is_new] : sets_) {
    if (warm) set = warm->find<KeySet>();
    is_new = !set;
    if (!is_new) continue;
    set = std::make_shared<KeySet>(filter.key.type(), memory_);
    edges_[filter.from].keys.push_back(filter.key);
    edges_[filter.from].sets.push_back(set.get());
  }
}

std::optional<Round> KeyGathering::filling_round() {
  state_ = State::kFilling;
  std::vector<KeySet*> sets;
  for (const Gathered& gathered : sets_) {
    if (gathered.is_new) sets.emplace_back(gathered.set.get())->lay_out();
  }
  if (sets.empty()) return std::nullopt;
  return Round{.make_operator = [sets] { return std::make_unique<KeySetFiller>(sets); }};
}

void KeyGathering::keep_warm() {
  state_ = State::kDone;
  for (const auto& [filter, warm, set, is_new] : sets_) {
    if (is_new && warm && warm->can_keep()) warm->offer(set, set->leave_budget());
  }
}

void KeyGathering::append_tests(std::vector<KeyTest>& tests) const {
  for (const Gathered& gathered : sets_) {
    if (!gathered.set->has_given_up()) tests.push_back({gathered.filter.column, gathered.set.get()});
  }
}

}  // namespace jaldi
