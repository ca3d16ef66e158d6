#pragma once

#include <map>

#include "planner/plan/join_hints.h"

namespace jaldi {

/// Remembers what came of a statement's hints, to warn of those that no join obeyed.
class HintLedger {
 public:
  /// Of the plan as it was bound.
  void expect(const Plan& plan);
  void note_obeyed(const JoinHint& hint) { outcomes_[&hint].reset(); }
  void note_refused(const JoinHint& hint, std::string reason) {
    outcomes_.try_emplace(&hint, std::move(reason));
  }
  void warn() const;

 private:
  JoinHints expected_;
  /// Why it was refused; nothing once it was obeyed.
  std::map<const JoinHint*, std::optional<std::string>> outcomes_;
};

/// What the hints on a join's inputs ask of it, as far as that is legal.
struct JoinWishes {
  /// Never kStream.
  std::optional<JoinHint::Kind> strategy;
  std::optional<bool> builds_left;
};

struct JoinFacts {
  /// Whether it has an equality by which rows may be routed.
  bool has_keys;
  bool can_build_left;
  bool prefers_building_left;
};

JoinWishes wishes_for(const Plan& join, const JoinFacts& facts, HintLedger& ledger);

}  // namespace jaldi
