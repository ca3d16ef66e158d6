#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/edges/page.h"
#include "engine/processor.h"
#include "runtime/columns/batch_partitioner.h"

namespace jaldi {

/// As proto::Edge::HotRows, in the same order.
enum class HotRows { kKeepTogether, kSplit, kThin };

/// How the rows of a SCATTER_GATHER edge find their partitions.
struct ShuffleRouting {
  std::vector<std::uint32_t> keys;
  std::uint32_t partitions = 1;
  /// If it is not set, the keys' hash decides.
  std::function<std::unique_ptr<Partitioner>()> make_partitioner;
  HotRows hot_rows = HotRows::kKeepTogether;
  std::vector<std::uint32_t> null_rejecting_keys;
  /// Whether hot keys get pages of their own, which their partition's other rows may then overtake.
  bool sets_hot_keys_apart = false;
};

/// Gathers rows into a page for each partition, under the memory budget. One driver uses it at a time.
class ShuffleWriter {
 public:
  struct FilledPage {
    std::uint32_t partition;
    Batch batch;
    HotKeyPtr key;
  };

  ShuffleWriter(const ShuffleRouting& routing, const Resources& resources, std::size_t page_rows);

  void add(const Batch& batch);
  /// Ends the pages that are partly filled.
  void flush();
  void report_to(HotKeyTally& tally) { hot_keys_.report_to(tally); }
  /// The pages that are ready, for the caller to take away.
  std::vector<FilledPage>& filled() { return filled_; }

 private:
  void deal(const Batch& batch);
  void deal_by_hash(const Batch& batch, std::uint32_t* partitions);
  void add_page(std::uint32_t partition, Batch page);

  const ShuffleRouting& routing_;
  std::unique_ptr<Partitioner> partitioner_;
  HotKeyFinder hot_keys_;
  /// The hot keys follow the partitions.
  BatchPartitioner pages_;
  Reservation reservation_;
  std::size_t share_;
  std::vector<FilledPage> filled_;
  std::vector<Column> keys_;
  Scratch<std::uint64_t> hashes_;
  Scratch<std::uint32_t> partitions_;
};

/// Lets one task's partly filled pages be filled up by the next, so that m small tasks do not write m tiny
/// pages to each partition. Thread-safe.
class ShuffleWriterPool {
 public:
  void put(std::unique_ptr<ShuffleWriter> writer);
  /// Null if there is none.
  std::unique_ptr<ShuffleWriter> take();

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<ShuffleWriter>> writers_;
};

}  // namespace jaldi
