#pragma once

#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "engine/edges/edge_run.h"
#include "engine/processor.h"

namespace jaldi {

/// A page and where it goes.
struct Parcel {
  EdgeRun* edge;
  std::uint32_t partition;
  PagePtr page;
};

/// What the writers of one attempt share.
struct AttemptOutput {
  /// For persisted edges, which get them if the attempt succeeds. Guarded by the run's lock.
  std::vector<Parcel> held;
  /// Whether it has handled rows of a pipelined edge, which cannot be taken back.
  std::atomic<bool> has_fed_pipeline = false;
};

/// Turns what one driver emits into pages, and delivers them to the edges between the driver's calls.
class OutputWriter final : public Outputs {
 public:
  OutputWriter(std::span<EdgeRun* const> edges, std::size_t task, AttemptOutput& attempt,
               const Resources& resources, std::size_t page_rows);

  // Without the run's lock.
  void emit(Batch batch) override;
  void emit_to(std::size_t output, Batch batch) override;
  /// Makes pages of the small batches that were held back to be joined.
  void flush_small_batches();
  /// Makes pages of the rows that wait in shuffle writers, and of those that other drivers left behind.
  void flush_shuffles();
  /// The same for its own rows on persisted edges, whose pages must not mix attempts.
  void flush_persisted_shuffles();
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
  /// One batch in each PageForm: made by the first lane that needs it, and shared by the others.
  using SharedPages = std::array<PagePtr, 2>;

  void send(Lane& lane, const Batch& batch, SharedPages& pages);
  void flush_shuffle(Lane& lane);
  void note_use(const EdgeRun& edge);
  void shuffle(Lane& lane, const Batch& batch);
  void flush_small_batches(Lane& lane);
  void post(EdgeRun& edge, PagePtr page);
  void post_filled(EdgeRun& edge, ShuffleWriter& writer);

  std::vector<Lane> lanes_;
  std::uint32_t task_;
  AttemptOutput& attempt_;
  const Resources& resources_;
  std::size_t page_rows_;
  bool holds_small_batches_ = false;
  std::uint64_t rows_ = 0;
  std::vector<Parcel> outbox_;
  std::vector<Parcel> waiting_;
  std::vector<Channel*> full_;
};

}  // namespace jaldi
