#include "engine/edges/shuffle_writer.h"

#include "runtime/columns/hash.h"

namespace jaldi {
namespace {

// Kept even when memory is short: flushing less would write pages that are mostly overhead.
constexpr std::size_t kLeastBytes = 256 << 10;

}  // namespace

ShuffleWriter::ShuffleWriter(const ShuffleRouting& routing, MemoryBudget& budget, std::size_t page_rows)
    : routing_(routing),
      partitioner_(routing.make_partitioner ? routing.make_partitioner() : nullptr),
      pages_(
          routing.partitions, page_rows,
          [this](std::uint32_t partition, Batch page) { filled_.push_back({partition, std::move(page)}); }),
      reservation_(budget) {}

void ShuffleWriter::add(const Batch& batch) {
  pages_.add(batch, partition(batch));
  const std::size_t bytes = pages_.allocated_bytes();
  if (bytes <= kLeastBytes) {
    reservation_.resize(bytes);
  } else if (!reservation_.try_resize(bytes)) {
    flush();
  }
}

void ShuffleWriter::flush() {
  pages_.flush();
  reservation_.resize(0);
}

const std::uint32_t* ShuffleWriter::partition(const Batch& batch) {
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
  } else {
    std::uint64_t* hashes = hashes_.get(rows);
    hash_columns(keys_, rows, hashes);
    for (std::size_t row = 0; row < rows; ++row) partitions[row] = partition_of(hashes[row], count);
  }
  keys_.clear();
  return partitions;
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
