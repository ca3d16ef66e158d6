#include "planner/compiler/bucket_join.h"

#include <algorithm>

#include "planner/compiler/stream_buckets.h"

namespace jaldi {
namespace {

using Routed = BucketJoin::Routed;

/// Compares the columns by which a join's sides are laid out with its keys.
class LayoutMatcher {
 public:
  LayoutMatcher(const JoinInput& probe, const JoinInput& build, std::size_t key_count,
                Compilation& compilation)
      : probe_(probe), build_(build), key_count_(key_count), compilation_(compilation) {}

  [[nodiscard]] std::optional<BucketJoin> one_to_one() const {
    if (!probe_.stream.buckets || !build_.stream.buckets) return std::nullopt;
    const Bucketing& probe = *probe_.stream.buckets->scan->table->bucketing;
    const Bucketing& build = *build_.stream.buckets->scan->table->bucketing;
    const std::uint32_t counts[] = {most_bucket_tasks(probe_.stream, compilation_),
                                    most_bucket_tasks(build_.stream, compilation_)};
    BucketJoin join{.keys = shared_keys(probe_.stream.buckets->columns, build_.stream.buckets->columns),
                    .tasks = std::ranges::min(counts)};
    if (probe.version != build.version ||
        join.keys.size() < std::max(probe.columns.size(), build.columns.size()) ||
        std::ranges::max(counts) % join.tasks != 0 || !has_usable_buckets(probe_.stream, compilation_) ||
        !has_usable_buckets(build_.stream, compilation_)) {
      return std::nullopt;
    }
    add_order(probe, build, join);
    return join;
  }

  [[nodiscard]] std::optional<BucketJoin> routing(Routed routed) const {
    const JoinInput& side = routed == Routed::kBuild ? probe_ : build_;
    if (!side.stream.buckets) return std::nullopt;
    BucketJoin join{.routed = routed, .tasks = most_bucket_tasks(side.stream, compilation_)};
    for (const ColumnId id : side.stream.buckets->columns) {
      const auto key = find_key([&](std::size_t k) { return is_key(side, k, id); });
      if (!key) return std::nullopt;
      join.keys.push_back(*key);
    }
    return has_usable_buckets(side.stream, compilation_) ? std::optional(join) : std::nullopt;
  }

 private:
  static bool is_key(const JoinInput& side, std::size_t key, ColumnId id) {
    return side.keys[key].is_column() && side.stream.column(side.keys[key].column_id()).equals(id);
  }

  [[nodiscard]] std::optional<std::size_t> find_key(const std::function<bool(std::size_t)>& fits) const {
    for (std::size_t key = 0; key < key_count_; ++key) {
      if (fits(key)) return key;
    }
    return std::nullopt;
  }

  /// The key that pairs the first columns of both lists, then that of the second, as long as there is one.
  [[nodiscard]] std::vector<std::size_t> shared_keys(const ColumnIds& probe, const ColumnIds& build) const {
    std::vector<std::size_t> keys;
    for (std::size_t i = 0; i < std::min(probe.size(), build.size()); ++i) {
      const auto key =
          find_key([&](std::size_t k) { return is_key(probe_, k, probe[i]) && is_key(build_, k, build[i]); });
      if (!key) break;
      keys.push_back(*key);
    }
    return keys;
  }

  void add_order(const Bucketing& probe, const Bucketing& build, BucketJoin& join) const {
    for (const std::size_t key :
         shared_keys(probe_.stream.buckets->sorted_by, build_.stream.buckets->sorted_by)) {
      const bool descending = probe.sorted_by[join.order.size()].descending;
      if (descending != build.sorted_by[join.order.size()].descending) break;
      join.order.push_back({key, descending});
    }
    const auto is_sorted = [&](std::size_t key) {
      return std::ranges::count(join.order, key, &MergeKey::key) > 0;
    };
    if (!std::ranges::all_of(join.keys, is_sorted)) join.order.clear();
    const auto is_one_run = [&](const JoinInput& side) {
      return sorted_files_of_task(side.stream, join.tasks, compilation_).value_or(SIZE_MAX) <= 1;
    };
    join.merges_cheaply = join.order.size() >= key_count_ && is_one_run(probe_) && is_one_run(build_);
  }

  const JoinInput& probe_;
  const JoinInput& build_;
  std::size_t key_count_;
  Compilation& compilation_;
};

ColumnIds bucket_key_columns(const BucketJoin& join, const JoinInput& side) {
  ColumnIds ids;
  for (const std::size_t key : join.keys) ids.push_back(side.keys[key].column_id());
  return ids;
}

// Of the edge that was added last.
void route_like(const RowStream& bucketed, DagBuilder& builder) {
  const Bucketing& bucketing = *bucketed.buckets->scan->table->bucketing;
  auto& routing = *builder.dag().mutable_edge()->rbegin()->mutable_hive_bucket();
  routing.set_version(bucketing.version);
  routing.set_buckets(bucketing.buckets);
}

}  // namespace

std::optional<BucketJoin> find_bucket_join(const JoinInput& probe, const JoinInput& build,
                                           std::size_t key_count, Compilation& compilation) {
  const LayoutMatcher matcher(probe, build, key_count, compilation);
  if (auto join = matcher.one_to_one()) return join;
  if (auto join = matcher.routing(Routed::kBuild)) return join;
  return matcher.routing(Routed::kProbe);
}

void connect_buckets(const BucketJoin& join, bool merges, JoinInput& probe, JoinInput& build,
                     Compilation& compilation) {
  DagBuilder& builder = compilation.builder;
  if (join.routed == Routed::kProbe) {
    const ColumnIds keys = bucket_key_columns(join, probe);
    probe.stream = builder.scatter(probe.stream, "join", keys, join.tasks);
    probe.stream.has_many_tasks = true;
    probe.stream.buckets = {build.stream.buckets->scan, keys};
    route_like(build.stream, builder);
  } else {
    split_by_buckets(probe.stream, join.tasks, compilation);
  }
  if (join.routed == Routed::kBuild) {
    builder.connect(build.stream, probe.stream, proto::SCATTER_GATHER, bucket_key_columns(join, build));
    return route_like(probe.stream, builder);
  }
  split_by_buckets(build.stream, join.tasks, compilation);
  builder.connect(build.stream, probe.stream, proto::ONE_TO_ONE);
  if (!merges) return;
  for (JoinInput* side : {&probe, &build}) {
    ColumnIds keys;
    for (const MergeKey& key : join.order) keys.push_back(side->keys[key.key].column_id());
    order_buckets(side->stream, keys, compilation);
    // Rows with one key may meet several pages of the other side in turn.
    side->stream.buckets->sorted_by.resize(keys.size());
  }
}

}  // namespace jaldi
