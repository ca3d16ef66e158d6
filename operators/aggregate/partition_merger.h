#pragma once

#include "operators/aggregate/aggregate_table.h"
#include "operators/aggregate/state_partitions.h"
#include "operators/pipeline/stage.h"

namespace jaldi {

/// Claims partitions of states one after the other, merges each in a table and emits its results.
/// A partition whose table does not fit in memory is split again.
class PartitionMerger final : public Operator {
 public:
  PartitionMerger(const Aggregation& aggregation, const VertexContext& vertex, StatePartitions& partitions);

  Demand finish(Emitter& out) override;

 private:
  enum class Step { kClaim, kMerge, kSplitTable, kSplitPages, kEmit };

  StatePartitions& source() { return splits_.empty() ? shared_ : *splits_.back(); }
  bool claim();
  void merge_page();
  void split_page();

  const Aggregation& aggregation_;
  const VertexContext& vertex_;
  const std::size_t batch_rows_;
  StatePartitions& shared_;
  /// Each holds a partition of the one before.
  std::vector<std::unique_ptr<StatePartitions>> splits_;

  Step step_ = Step::kClaim;
  std::uint32_t partition_ = 0;
  std::optional<AggregateTable> table_;
  std::unique_ptr<StatePartitions> next_split_;
  std::optional<StatePartitions::Writer> writer_;
};

}  // namespace jaldi
