#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <variant>

#include "engine/processor.h"
#include "operators/aggregate/aggregation.h"
#include "runtime/columns/batch_partitioner.h"

namespace jaldi {

/// States that are not merged yet, split by their keys' hash so that each partition can be merged alone.
/// Pages stay in memory until the budget wants it back. Thread-safe.
class StatePartitions final : private Evictable {
 public:
  static constexpr std::uint32_t kCount = 32;
  /// Each level splits by bits of its own, between those that tables and shuffles use.
  static constexpr int kLastLevel = 3;

  /// One driver's way in. What it holds is lost without a call of flush().
  class Writer final : public Emitter {
   public:
    Writer(StatePartitions& target, const Aggregation& aggregation);
    void emit(Batch states) override;
    void flush() { partitioner_.flush(); }

   private:
    const Aggregation& aggregation_;
    const int shift_;
    const std::size_t share_;
    BatchPartitioner partitioner_;
    Reservation reservation_;
    Scratch<std::uint64_t> hashes_;
    Scratch<std::uint32_t> partitions_;
  };

  StatePartitions(const VertexContext& vertex, int level);
  ~StatePartitions() override;

  [[nodiscard]] int level() const { return level_; }
  /// A partition that has pages and that nobody has claimed yet. Call it only once all writers are done.
  std::optional<std::uint32_t> claim();
  /// Removes the partition's oldest page.
  std::optional<Batch> take_page(std::uint32_t partition);

 private:
  struct HeldPage {
    Batch states;
    std::size_t bytes;
  };
  using Page = std::variant<HeldPage, SpilledPage>;

  void add_page(std::uint32_t partition, Batch states);
  SpilledPage spill(const Batch& states);
  std::size_t evict(std::size_t bytes) override;

  const VertexContext& vertex_;
  MemoryBudget& memory_;
  const int level_;
  const bool always_spills_;
  const std::unique_ptr<SpillFile> file_;

  std::mutex mutex_;
  std::vector<std::deque<Page>> pages_{kCount};
  std::size_t held_bytes_ = 0;
  std::uint32_t next_unclaimed_ = 0;
};

}  // namespace jaldi
