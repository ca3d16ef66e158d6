#include "operators/aggregate/partition_merger.h"

namespace jaldi {

PartitionMerger::PartitionMerger(const Aggregation& aggregation, const VertexContext& vertex,
                                 StatePartitions& partitions)
    : aggregation_(aggregation),
      vertex_(vertex),
      batch_rows_(vertex.resources.batch_rows()),
      shared_(partitions) {}

Demand PartitionMerger::finish(Emitter& out) {
  switch (step_) {
    case Step::kClaim: return claim() ? Demand::kAgain : Demand::kEnough;
    case Step::kMerge: merge_page(); break;
    case Step::kSplitTable:
      writer_->emit(table_->read(batch_rows_, Content::kStates));
      if (!table_->has_unread()) step_ = Step::kSplitPages;
      break;
    case Step::kSplitPages: split_page(); break;
    case Step::kEmit:
      out.emit(table_->read(batch_rows_, Content::kResults));
      if (!table_->has_unread()) step_ = Step::kClaim;
      break;
  }
  return Demand::kAgain;
}

bool PartitionMerger::claim() {
  table_.reset();
  std::optional<std::uint32_t> partition = source().claim();
  while (!partition && !splits_.empty()) {
    splits_.pop_back();
    partition = source().claim();
  }
  if (!partition) return false;
  partition_ = *partition;
  table_.emplace(aggregation_, *vertex_.resources.memory);
  step_ = Step::kMerge;
  return true;
}

void PartitionMerger::merge_page() {
  const std::optional<Batch> page = source().take_page(partition_);
  if (!page) {
    step_ = Step::kEmit;
    return;
  }
  table_->add(*page, Content::kStates);
  // One group cannot be split: its result must be in memory anyway.
  if (table_->try_reserve() || table_->size() == 1 || source().level() == StatePartitions::kLastLevel) return;
  next_split_ = std::make_unique<StatePartitions>(vertex_, source().level() + 1);
  writer_.emplace(*next_split_, aggregation_);
  step_ = Step::kSplitTable;
}

void PartitionMerger::split_page() {
  table_.reset();
  if (std::optional<Batch> page = source().take_page(partition_)) return writer_->emit(std::move(*page));
  writer_->flush();
  writer_.reset();
  splits_.push_back(std::move(next_split_));
  step_ = Step::kClaim;
}

}  // namespace jaldi
