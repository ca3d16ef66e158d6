#include "operators/join/spilled_join.h"

#include <algorithm>
#include <utility>

#include "operators/join/block_join.h"

namespace jaldi {
namespace {

// Splitting writes and reads both sides once more, which costs about as much as this many blocks.
constexpr std::size_t kMostBlocksUnsplit = 2;
constexpr std::size_t kLeastSplitBytes = 64 << 10;

std::size_t cost_of(const SpilledRows& rows) { return table_cost(rows.rows, rows.bytes); }

/// What a driver takes even from a spent budget, because tiny blocks would make the join quadratic.
std::size_t least_room(const Resources& resources) {
  return resources.memory->limit() / 4 / resources.pool->size() + 1;
}

struct PartitionPair {
  SpilledRows build;
  SpilledRows probe;
  int level = 0;
  /// False if most of it has stayed together in a split.
  bool may_split = true;
};

/// The partitions that are yet to be joined. Thread-safe.
class PartitionQueue {
 public:
  PartitionQueue(const JoinSpec& spec, const VertexContext& vertex)
      : spec(spec), mirror(spec.mirrored()), vertex(vertex) {}

  [[nodiscard]] bool swaps_sides(const PartitionPair& pair) const {
    return mirror && 2 * cost_of(pair.probe) < cost_of(pair.build);
  }
  [[nodiscard]] std::size_t cost(const PartitionPair& pair) const {
    return cost_of(swaps_sides(pair) ? pair.probe : pair.build);
  }

  void add(const SpilledSide& build, const SpilledSide& probe, int level, std::size_t cost_of_whole) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t index = 0; index < build.partitions().size(); ++index) {
      PartitionPair pair{build.partitions()[index], probe.partitions()[index], level};
      if (pair.build.rows == 0 && !spec.yields_unmatched_probe_rows()) continue;
      if (pair.probe.rows == 0 && (pair.build.rows == 0 || !spec.yields_unmatched_build_rows())) continue;
      pair.may_split = !spec.strict_keys().empty() && cost(pair) < cost_of_whole / 4 * 3;
      pairs_.push_back(std::move(pair));
    }
  }

  /// Lets several drivers each take some of the rows that a hot key streams past a small table.
  void share_out_long_streams() {
    const std::size_t threads = vertex.resources.pool->size();
    std::size_t pages = 0;
    for (const PartitionPair& pair : pairs_) pages += pair.build.pages.size() + pair.probe.pages.size();
    for (PartitionPair& pair : std::exchange(pairs_, {})) {
      const bool swaps = swaps_sides(pair);
      SpilledRows& stream = swaps ? pair.build : pair.probe;
      const std::size_t table_pages = (swaps ? pair.probe : pair.build).pages.size();
      const bool may_copy_table = !(swaps ? *mirror : spec).tracks_build_rows() && threads > 1 &&
                                  cost(pair) <= least_room(vertex.resources);
      const std::size_t piece =
          may_copy_table ? std::max(pages / threads / 4 + 1, 8 * table_pages) : SIZE_MAX;
      while (stream.pages.size() / 2 >= piece) {
        PartitionPair& part = pairs_.emplace_back(pair);
        // Both keep the sizes of the whole, and so its choice of sides.
        (swaps ? part.build : part.probe).pages = {stream.pages.end() - piece, stream.pages.end()};
        stream.pages.resize(stream.pages.size() - piece);
      }
      pairs_.push_back(std::move(pair));
    }
  }

  std::optional<PartitionPair> take() {
    const std::scoped_lock lock(mutex_);
    if (pairs_.empty()) return std::nullopt;
    PartitionPair pair = std::move(pairs_.back());
    pairs_.pop_back();
    return pair;
  }

  const JoinSpec& spec;
  const std::optional<JoinSpec> mirror;
  const VertexContext& vertex;

 private:
  std::mutex mutex_;
  std::vector<PartitionPair> pairs_;
};

/// Splits both sides of a partition, a page at a time.
class PartitionSplit {
 public:
  PartitionSplit(PartitionQueue& queue, PartitionPair whole, std::uint32_t parts)
      : queue_(queue),
        whole_(std::move(whole)),
        build_(queue.spec, JoinSide::kBuild, queue.vertex, parts, whole_.level + 1),
        probe_(queue.spec, JoinSide::kProbe, queue.vertex, parts, whole_.level + 1) {}

  /// False once the parts are in the queue.
  bool step() {
    const SpilledRows& rows = is_at_probe_ ? whole_.probe : whole_.build;
    if (!writer_) writer_.emplace(is_at_probe_ ? probe_ : build_);
    if (next_page_ < rows.pages.size()) {
      writer_->add(rows.read(next_page_++));
      return true;
    }
    writer_->flush();
    writer_.reset();
    next_page_ = 0;
    if (!std::exchange(is_at_probe_, true)) return true;
    queue_.add(build_, probe_, whole_.level + 1, queue_.cost(whole_));
    return false;
  }

 private:
  PartitionQueue& queue_;
  const PartitionPair whole_;
  SpilledSide build_;
  SpilledSide probe_;
  bool is_at_probe_ = false;
  std::size_t next_page_ = 0;
  std::optional<SpilledSide::Writer> writer_;
};

class PartitionJoiner final : public Operator {
 public:
  explicit PartitionJoiner(std::shared_ptr<PartitionQueue> queue)
      : queue_(std::move(queue)), resources_(queue_->vertex.resources), memory_(*resources_.memory) {}

  Demand finish(Emitter& out) override {
    if (join_) {
      if (!join_->step(out)) join_.reset();
    } else if (split_) {
      if (!split_->step()) split_.reset();
    } else {
      memory_.resize(0);
      std::optional<PartitionPair> pair = queue_->take();
      if (!pair) return Demand::kEnough;
      begin(std::move(*pair));
    }
    return Demand::kAgain;
  }

 private:
  std::size_t reserve(std::size_t wanted) {
    const std::size_t least = std::min(wanted, least_room(resources_));
    std::size_t bytes = std::min(wanted, 2 * least_room(resources_));
    while (bytes > least && !memory_.try_resize(bytes)) bytes /= 2;
    memory_.resize(std::max(bytes, least));
    return memory_.size();
  }

  void begin(PartitionPair pair) {
    const std::size_t cost = queue_->cost(pair);
    const std::size_t room = reserve(cost);
    Counters& counters = queue_->vertex.counters;
    if (pair.may_split && cost > std::max(kMostBlocksUnsplit * room, kLeastSplitBytes)) {
      counters.add("PARTITIONS_SPLIT", 1);
      memory_.resize(0);
      const std::size_t parts = std::min<std::size_t>(4 * cost / room, SpilledSide::kMostPartitions);
      split_.emplace(*queue_, std::move(pair), parts);
    } else if (queue_->swaps_sides(pair)) {
      counters.add("PARTITIONS_SWAPPED", 1);
      join_.emplace(*queue_->mirror, std::move(pair.probe), std::move(pair.build), room, resources_);
    } else {
      join_.emplace(queue_->spec, std::move(pair.build), std::move(pair.probe), room, resources_);
    }
  }

  std::shared_ptr<PartitionQueue> queue_;
  const Resources& resources_;
  Reservation memory_;
  std::optional<BlockJoin> join_;
  std::optional<PartitionSplit> split_;
};

}  // namespace

Round join_spilled_sides(const JoinSpec& spec, const SpilledSide& build, const SpilledSide& probe,
                         const VertexContext& vertex) {
  auto queue = std::make_shared<PartitionQueue>(spec, vertex);
  queue->add(build, probe, 0, SIZE_MAX);
  queue->share_out_long_streams();
  return {.make_operator = [queue] { return std::make_unique<PartitionJoiner>(queue); }};
}

}  // namespace jaldi
