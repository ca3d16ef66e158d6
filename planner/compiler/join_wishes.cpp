#include "planner/compiler/join_wishes.h"

#include <algorithm>

namespace jaldi {
namespace {

using Strategy = JoinHint::Kind;

struct Wish {
  const JoinHint* hint;
  bool is_on_left;

  [[nodiscard]] std::optional<bool> builds_left() const {
    if (hint->kind == Strategy::kStream) return !is_on_left;
    const bool names_build = hint->kind == Strategy::kBroadcast || hint->kind == Strategy::kShuffleHash;
    return names_build ? std::optional(is_on_left) : std::nullopt;
  }
};

// By precedence, and then those that build the cheaper side.
std::vector<Wish> ranked_wishes(const Plan& join, const JoinFacts& facts) {
  const JoinHints sides[] = {hints_of(join.input(0)), hints_of(join.input(1))};
  std::vector<Wish> wishes;
  for (const std::size_t side : {0, 1}) {
    for (const auto& hint : sides[side]) {
      if (std::ranges::count(sides[1 - side], hint) == 0) wishes.push_back({hint.get(), side == 0});
    }
  }
  std::ranges::stable_sort(wishes, {}, [&](const Wish& wish) {
    return std::pair(wish.hint->kind, wish.builds_left() != facts.prefers_building_left);
  });
  return wishes;
}

// Empty if there is none.
std::string obstacle_to(const Wish& wish, const plan::Join& join, const JoinFacts& facts) {
  const Strategy kind = wish.hint->kind;
  if ((kind == Strategy::kMerge || kind == Strategy::kShuffleHash) && !facts.has_keys) {
    return join.in_comparison
               ? "a NULL from the subquery of IN concerns every row, so they cannot be shuffled"
               : "the join's condition has no equality between its sides";
  }
  if ((kind == Strategy::kMerge || kind == Strategy::kNestedLoop) && join.in_comparison &&
      join.type == plan::JoinType::kMark) {
    return "only a hash join can tell where IN is NULL";
  }
  if (wish.builds_left() == true && !facts.can_build_left)
    return "the rows that look this subquery up must stream past it";
  return "";
}

}  // namespace

void HintLedger::expect(const Plan& plan) {
  if (const auto* scan = plan.as<plan::Scan>()) {
    std::ranges::copy_if(scan->hints, std::back_inserter(expected_),
                         [&](const auto& hint) { return std::ranges::count(expected_, hint) == 0; });
  }
  for (const Plan& input : plan.inputs()) expect(input);
}

void HintLedger::warn() const {
  for (const auto& hint : expected_) {
    const auto outcome = outcomes_.find(hint.get());
    if (outcome == outcomes_.end()) {
      hint->refuse("no join has that as an input");
    } else if (outcome->second) {
      hint->refuse(*outcome->second);
    }
  }
}

JoinWishes wishes_for(const Plan& join, const JoinFacts& facts, HintLedger& ledger) {
  JoinWishes granted;
  for (const Wish& wish : ranked_wishes(join, facts)) {
    const Strategy kind = wish.hint->kind;
    std::string obstacle = obstacle_to(wish, *join.as<plan::Join>(), facts);
    if (obstacle.empty() && kind != Strategy::kStream && granted.strategy.value_or(kind) != kind)
      obstacle = "another hint on its join takes precedence";
    if (obstacle.empty() && wish.builds_left() && granted.builds_left &&
        wish.builds_left() != granted.builds_left)
      obstacle = "another hint has settled which side of its join streams";
    if (!obstacle.empty()) {
      ledger.note_refused(*wish.hint, obstacle);
      continue;
    }
    ledger.note_obeyed(*wish.hint);
    if (kind != Strategy::kStream) granted.strategy = kind;
    if (wish.builds_left()) granted.builds_left = wish.builds_left();
  }
  return granted;
}

}  // namespace jaldi
