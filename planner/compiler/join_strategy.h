#pragma once

#include "planner/compiler/bucket_join.h"
#include "planner/statistics/join_cost.h"

namespace jaldi {

/// How the sides of a join come together.
struct JoinStrategy {
  enum class Movement { kBroadcast, kShuffle, kBuckets };

  Movement movement = Movement::kBroadcast;
  /// By sorting and merging instead of by hashing.
  bool merges = false;
  /// For kBuckets.
  BucketJoin buckets;
};

struct StrategyQuestion {
  const JoinInput& probe;
  const JoinInput& build;
  /// How many of the first keys rows may be routed by.
  std::size_t routing_keys;
  RelationSize build_size;
  bool can_merge;
  std::optional<JoinHint::Kind> hinted;
};

/// Goes by the hint, then by the settings that select a strategy, and then by what is fastest.
JoinStrategy choose_strategy(const StrategyQuestion& question, Compilation& compilation);

}  // namespace jaldi
