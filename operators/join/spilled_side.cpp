#include "operators/join/spilled_side.h"

#include "operators/join/key_coder.h"
#include "runtime/columns/hash.h"

namespace jaldi {

SpilledSide::Writer::Writer(SpilledSide& side)
    : side_(side),
      partitioner_(kPartitions, side.page_rows(),
                   [&side](std::uint32_t partition, const Batch& page) { side.write(partition, page); }),
      memory_(*side.vertex_.resources.memory) {}

void SpilledSide::Writer::add(const Batch& batch) {
  const std::span<const JoinKey> keys = side_.spec_.strict_keys();
  std::uint32_t* partitions = partitions_.get(batch.rows);
  if (keys.empty()) {
    std::fill_n(partitions, batch.rows, 0);
  } else {
    std::uint64_t* hashes = hashes_.get(batch.rows);
    hash_columns(key_columns(batch, side_.side_, keys), batch.rows, hashes);
    for (std::size_t row = 0; row < batch.rows; ++row) partitions[row] = (hashes[row] >> 32) % kPartitions;
  }
  partitioner_.add(batch, partitions);
  memory_.resize(partitioner_.allocated_bytes());
}

void SpilledSide::Writer::flush() {
  partitioner_.flush();
  memory_.resize(0);
}

/// A batch, unless all drivers' unfinished pages would then take over an eighth of the budget.
std::size_t SpilledSide::page_rows() const {
  constexpr std::size_t kTypicalValueBytes = 16;
  constexpr std::size_t kFewestRows = 64;
  const Resources& resources = vertex_.resources;
  const std::size_t columns = (side_ == JoinSide::kProbe ? spec_.probe_columns : spec_.build_columns).size();
  const std::size_t page_bytes =
      resources.memory->limit() / 8 / thread_count(resources.settings) / kPartitions;
  const std::size_t rows = page_bytes / ((columns + 1) * kTypicalValueBytes);
  return std::min(resources.batch_rows(), std::max(rows, kFewestRows));
}

void SpilledSide::write(std::uint32_t partition, const Batch& page) {
  const SpilledPage place = file_->write(page);
  const std::size_t bytes = retained_bytes(page);
  vertex_.counters.add(kSpilledBytes, place.bytes);
  const std::scoped_lock lock(mutex_);
  partitions_[partition].pages.push_back(place);
  partitions_[partition].rows += page.rows;
  partitions_[partition].bytes += bytes;
}

}  // namespace jaldi
