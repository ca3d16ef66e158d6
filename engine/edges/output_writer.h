#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "engine/edges/edge_run.h"
#include "engine/processor.h"

namespace jaldi {

/// Turns what one driver emits into pages, and delivers them to the edges between the driver's calls.
class OutputWriter final : public Outputs {
 public:
  OutputWriter(std::span<EdgeRun* const> edges, std::size_t task, MemoryBudget& budget,
               std::size_t page_rows);

  // Without the run's lock.
  void emit(Batch batch) override;
  void emit_to(std::size_t output, Batch batch) override;
  /// Makes pages of the small batches that were held back to be joined.
  void flush_small_batches();
  /// Makes pages of the rows that wait in shuffle writers, and of those that other drivers left behind.
  void flush_shuffles();
  /// Hands the delivered pages that have to wait over to `store`.
  void keep_waiting_pages(PageStore& store);

  [[nodiscard]] bool holds_small_batches() const { return holds_small_batches_; }
  [[nodiscard]] bool has_pages() const { return !outbox_.empty(); }
  [[nodiscard]] bool has_waiting_pages() const { return !waiting_.empty(); }
  /// The rows emitted since the last call.
  [[nodiscard]] std::uint64_t take_row_count() { return std::exchange(rows_, 0); }

  // With the run's lock.
  void deliver();
  /// Leaves the rows that wait in shuffle writers to a later driver.
  void leave_shuffles();
  /// A channel that got pages from here and has no room for more, or null.
  Channel* full_channel();

 private:
  struct Lane {
    EdgeRun* edge;
    BatchBuilder small_batches;
    std::unique_ptr<ShuffleWriter> shuffle;
  };
  struct Parcel {
    EdgeRun* edge;
    std::uint32_t partition;
    PagePtr page;
  };

  /// `page` is made of `batch` by the first lane that needs it, and shared by the others.
  void send(Lane& lane, const Batch& batch, PagePtr& page);
  void shuffle(Lane& lane, const Batch& batch);
  void flush_small_batches(Lane& lane);
  void post(EdgeRun& edge, PagePtr page);
  void post_filled(EdgeRun& edge, ShuffleWriter& writer);

  std::vector<Lane> lanes_;
  std::uint32_t task_;
  MemoryBudget& budget_;
  std::size_t page_rows_;
  bool holds_small_batches_ = false;
  std::uint64_t rows_ = 0;
  std::vector<Parcel> outbox_;
  std::vector<Parcel> waiting_;
  std::vector<Channel*> full_;
};

}  // namespace jaldi
