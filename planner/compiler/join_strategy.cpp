#include "planner/compiler/join_strategy.h"

#include "runtime/setting_names.h"

namespace jaldi {
namespace {

// What a hash table adds to each row's own bytes.
constexpr double kTableBytesPerRow = 16;

class StrategyChooser {
 public:
  using Movement = JoinStrategy::Movement;
  using Hinted = JoinHint::Kind;

  StrategyChooser(const StrategyQuestion& question, Compilation& compilation)
      : question_(question),
        compilation_(compilation),
        settings_(compilation.resources.settings),
        buckets_(find_bucket_join(question.probe, question.build, question.routing_keys, compilation)) {}

  [[nodiscard]] JoinStrategy choose() const {
    const auto& hinted = question_.hinted;
    if (question_.routing_keys == 0) return {};
    if (hinted == Hinted::kShuffleHash) return {Movement::kShuffle};
    if (can_merge_buckets() && (hinted == Hinted::kMerge || is_set_to(settings::kSortedMerge, true) ||
                                is_set_to(settings::kAutoSortMergeJoin, true))) {
      return by_buckets(true);
    }
    if (hinted == Hinted::kMerge) return {Movement::kShuffle, true};
    if (buckets_ && settings_.get(settings::kBucketMapJoin)) return by_buckets(false);
    if (hinted == Hinted::kBroadcast) return {};
    return settings_.get(settings::kAutoConvertJoin) ? fastest() : shuffle();
  }

 private:
  [[nodiscard]] JoinStrategy fastest() const {
    if (buckets_ && settings_.get(settings::kConvertBucketMapJoin) && !compilation_.may_stop_early) {
      if (merging_pays()) return by_buckets(true);
      if (!is_set_to(settings::kBucketMapJoin, false) &&
          (buckets_->routed == BucketJoin::Routed::kNeither || !build_fits())) {
        return by_buckets(false);
      }
    }
    return build_fits() ? JoinStrategy{} : shuffle();
  }

  [[nodiscard]] JoinStrategy by_buckets(bool merges) const { return {Movement::kBuckets, merges, *buckets_}; }
  [[nodiscard]] JoinStrategy shuffle() const {
    return {Movement::kShuffle, question_.can_merge && settings_.get(settings::kPreferSortMergeJoin)};
  }

  [[nodiscard]] bool is_set_to(Setting<bool> setting, bool value) const {
    return settings_.is_set(setting.name) && settings_.get(setting) == value;
  }

  [[nodiscard]] bool can_merge_buckets() const {
    return buckets_ && question_.can_merge && !buckets_->order.empty();
  }

  // A merge keeps only two threads a task busy, one for each side.
  [[nodiscard]] bool merging_pays() const {
    if (!can_merge_buckets() || !settings_.get(settings::kAutoSortMergeJoin) ||
        is_set_to(settings::kSortedMerge, false))
      return false;
    return buckets_->merges_cheaply && 2 * std::size_t{buckets_->tasks} >= thread_count(settings_);
  }

  [[nodiscard]] bool build_fits() const {
    if (!settings_.get(settings::kUnconditionalMapJoin)) return false;
    const RelationSize& size = question_.build_size;
    const double bytes = size.bytes() + size.rows * kTableBytesPerRow;
    const std::int64_t hive = settings_.get(settings::kMapJoinSize);
    if (hive >= 0 && bytes > static_cast<double>(hive)) return false;
    if (settings_.is_set(settings::kBroadcastThreshold.name))
      return bytes <= static_cast<double>(settings_.get(settings::kBroadcastThreshold));
    return hive >= 0 || bytes <= static_cast<double>(compilation_.resources.memory->limit()) / 2;
  }

  const StrategyQuestion& question_;
  Compilation& compilation_;
  const Settings& settings_;
  const std::optional<BucketJoin> buckets_;
};

}  // namespace

JoinStrategy choose_strategy(const StrategyQuestion& question, Compilation& compilation) {
  return StrategyChooser(question, compilation).choose();
}

}  // namespace jaldi
