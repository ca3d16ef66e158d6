#include "engine/edges/shuffle_writer.h"

#include <algorithm>
#include <utility>

#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

/// Keeps one row of each hot key, whose partitions begin at `first_hot`, and closes the gaps in `partitions`.
Batch thin(const Batch& batch, std::uint32_t first_hot, std::uint32_t* partitions) {
  std::array<bool, HotKeyFinder::kMostKeys> has_passed{};
  std::vector<RowId> rows;
  for (RowId row = 0; row < batch.rows; ++row) {
    const std::uint32_t partition = partitions[row];
    if (partition >= first_hot && std::exchange(has_passed[partition - first_hot], true)) continue;
    partitions[rows.size()] = partition;
    rows.push_back(row);
  }
  return take(batch, rows);
}

}  // namespace

ShuffleWriter::ShuffleWriter(const ShuffleRouting& routing, const Resources& resources, std::size_t page_rows)
    : routing_(routing),
      partitioner_(routing.make_partitioner ? routing.make_partitioner() : nullptr),
      pages_(
          routing.partitions, page_rows,
          [this](std::uint32_t partition, Batch page) { add_page(partition, std::move(page)); },
          routing.sets_hot_keys_apart ? HotKeyFinder::kMostKeys : 0),
      reservation_(*resources.memory),
      share_(share_for_unfinished_pages(resources)) {}

void ShuffleWriter::add(const Batch& batch) {
  if (hot_keys_.is_full()) {
    if (routing_.sets_hot_keys_apart) flush();
    hot_keys_.renumber();
  }
  deal(batch);
  pages_.stay_within(reservation_, share_);
}

void ShuffleWriter::flush() {
  pages_.flush();
  reservation_.resize(0);
}

void ShuffleWriter::add_page(std::uint32_t partition, Batch page) {
  const std::uint32_t count = routing_.partitions;
  const HotKeyPtr key = partition < count ? nullptr : hot_keys_.key(partition - count);
  filled_.push_back({key ? partition_of(key->hash, count) : partition, std::move(page), key});
}

void ShuffleWriter::deal(const Batch& batch) {
  for (const std::uint32_t key : routing_.keys) {
    if (key >= batch.columns.size()) {
      throw Error(ErrorCode::kInvalid, "an edge's key is column " + std::to_string(key) +
                                           ", but its rows have " + std::to_string(batch.columns.size()) +
                                           " columns");
    }
    keys_.push_back(batch.columns[key]);
  }
  const std::size_t rows = batch.rows;
  const std::uint32_t count = routing_.partitions;
  std::uint32_t* partitions = partitions_.get(rows);
  if (partitioner_) {
    partitioner_->partition(keys_, rows, count, partitions);
    if (*std::max_element(partitions, partitions + rows) >= count) {
      throw Error(ErrorCode::kInvalid, "a partitioner chose a task that does not exist");
    }
    pages_.add(batch, partitions);
  } else {
    deal_by_hash(batch, partitions);
  }
  keys_.clear();
}

void ShuffleWriter::deal_by_hash(const Batch& batch, std::uint32_t* partitions) {
  const std::span hashes(hashes_.get(batch.rows), batch.rows);
  const std::uint32_t count = routing_.partitions;
  hash_columns(keys_, hashes.size(), hashes.data());
  for (std::size_t row = 0; row < hashes.size(); ++row) partitions[row] = partition_of(hashes[row], count);
  hot_keys_.sample(keys_, hashes);
  if (!routing_.sets_hot_keys_apart) return pages_.add(batch, partitions);

  const HotKeyFinder::HotRows hot = hot_keys_.find(keys_, hashes);
  for (std::size_t i = 0; i < hot.rows.size(); ++i) partitions[hot.rows[i]] = count + hot.numbers[i];
  const bool thins = routing_.hot_rows == HotRows::kThin && !hot.rows.empty();
  pages_.add(thins ? thin(batch, count, partitions) : batch, partitions);
}

void ShuffleWriterPool::put(std::unique_ptr<ShuffleWriter> writer) {
  const std::lock_guard lock(mutex_);
  writers_.push_back(std::move(writer));
}

std::unique_ptr<ShuffleWriter> ShuffleWriterPool::take() {
  const std::lock_guard lock(mutex_);
  if (writers_.empty()) return nullptr;
  auto writer = std::move(writers_.back());
  writers_.pop_back();
  return writer;
}

}  // namespace jaldi
