#pragma once

#include <optional>

#include "planner/compiler/join_input.h"

namespace jaldi {

/// How a join can run with a task for each bucket, or group of buckets, of its probe side.
struct BucketJoin {
  /// For each bucket column, its position among the join's keys.
  std::vector<std::size_t> keys;
  std::uint32_t tasks = 0;
  /// The build side is bucketed alike, so that its rows need no routing.
  bool is_one_to_one = false;
};

/// Nothing unless the probe side's bucket columns are all among the first `key_count` keys.
std::optional<BucketJoin> find_bucket_join(const JoinInput& probe, const JoinInput& build,
                                           std::size_t key_count, Compilation& compilation);

/// Sets the task counts and adds the edge. The build side's keys must be columns.
void connect_buckets(const BucketJoin& join, JoinInput& probe, JoinInput& build, Compilation& compilation);

}  // namespace jaldi
