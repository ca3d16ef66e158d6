#pragma once

#include <optional>

#include "planner/compiler/join_input.h"

namespace jaldi {

/// How a join can run with a task for each bucket, or group of buckets.
struct BucketJoin {
  /// The rows of a side that is not bucketed alike are sent to the other's buckets.
  enum class Routed { kNeither, kBuild, kProbe };

  Routed routed = Routed::kNeither;
  /// For each bucket column, its position among the join's keys.
  std::vector<std::size_t> keys;
  std::uint32_t tasks = 0;
  /// The keys by which both tables are sorted; none unless they include those of the buckets.
  std::vector<MergeKey> order;
  /// Whether the sides can be merged straight from one file a task.
  bool merges_cheaply = false;
};

/// Nothing unless one side's bucket columns are all among the first `key_count` keys.
std::optional<BucketJoin> find_bucket_join(const JoinInput& probe, const JoinInput& build,
                                           std::size_t key_count, Compilation& compilation);

/// Sets the task counts and adds the edges. The keys of a side that is routed or merged must be columns.
void connect_buckets(const BucketJoin& join, bool merges, JoinInput& probe, JoinInput& build,
                     Compilation& compilation);

}  // namespace jaldi
