#include "operators/join/spilled_side.h"

#include "operators/join/key_coder.h"
#include "runtime/columns/hash.h"

namespace jaldi {

SpilledSide::Writer::Writer(SpilledSide& side)
    : side_(side),
      partitioner_(
          side.partitions_.size(), side.vertex_.resources.batch_rows(),
          [&side](std::uint32_t partition, const Batch& page) { side.write(partition, compact(page)); }),
      memory_(*side.vertex_.resources.memory) {}

void SpilledSide::Writer::add(const Batch& batch) {
  const std::span<const JoinKey> keys = side_.spec_.strict_keys();
  std::uint32_t* partitions = partitions_.get(batch.rows);
  if (keys.empty()) {
    std::fill_n(partitions, batch.rows, 0);
  } else {
    std::uint64_t* hashes = hashes_.get(batch.rows);
    hash_columns(key_columns(batch, side_.side_, keys), batch.rows, hashes);
    const std::uint32_t count = side_.partitions_.size();
    for (std::size_t row = 0; row < batch.rows; ++row)
      partitions[row] = partition_of(hash_word(hashes[row] + side_.level_), count);
  }
  partitioner_.add(batch, partitions);
  partitioner_.stay_within(memory_, share_for_unfinished_pages(side_.vertex_.resources));
}

void SpilledSide::Writer::flush() {
  partitioner_.flush();
  memory_.resize(0);
}

SpilledSide::SpilledSide(const JoinSpec& spec, JoinSide side, const VertexContext& vertex,
                         std::uint32_t partitions, int level)
    : spec_(spec),
      side_(side),
      vertex_(vertex),
      level_(level),
      file_(vertex.resources.make_spill_file()),
      partitions_(partitions, {file_}) {}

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
