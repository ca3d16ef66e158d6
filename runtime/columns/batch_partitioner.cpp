#include "runtime/columns/batch_partitioner.h"

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <utility>

#include "runtime/resources.h"

namespace jaldi {
namespace {

constexpr std::size_t kRunRows = 64;
constexpr std::size_t kMaxPendingBytes = 512 << 10;
constexpr std::size_t kMaxPageBytes = 256 << 10;
// Kept even when memory is short: flushing less would write pages that are mostly overhead.
constexpr std::size_t kLeastHeldBytes = 1 << 20;

/// The partition that most of a sample of the rows go to, if there is one.
std::optional<std::uint32_t> common_partition(std::span<const std::uint32_t> partition_of_row) {
  if (partition_of_row.empty()) return std::nullopt;
  std::array<std::uint32_t, 15> sample{};
  for (std::size_t i = 0; i < sample.size(); ++i)
    sample[i] = partition_of_row[i * partition_of_row.size() / sample.size()];
  std::ranges::sort(sample);
  const std::uint32_t median = sample[sample.size() / 2];
  return std::ranges::count(sample, median) >= 10 ? std::optional(median) : std::nullopt;
}

}  // namespace

std::size_t share_for_unfinished_pages(const Resources& resources) {
  return resources.memory->limit() / 4 / resources.pool->size();
}

BatchPartitioner::BatchPartitioner(std::uint32_t partitions, std::size_t page_rows, Receiver receiver,
                                   std::uint32_t spare)
    : page_rows_(page_rows),
      wanted_rows_(partitions * std::min(kRunRows, page_rows)),
      receiver_(std::move(receiver)),
      pages_(partitions + spare),
      capacities_(partitions + spare),
      ends_(partitions + spare) {}

void BatchPartitioner::add(const Batch& batch, const std::uint32_t* partition_of_row) {
  if (!packing_) packing_.emplace(batch);
  if (!packing_->suits(batch)) {
    flush();
    pending_ = BatchBuilder();
    std::ranges::fill(pages_, BatchBuilder());
    packing_->adapt_to(batch);
  }
  add_packed(packing_->pack(batch), partition_of_row);
}

void BatchPartitioner::add_packed(const Batch& batch, const std::uint32_t* partition_of_row) {
  if (pending_.rows() == 0 && batch.rows >= wanted_rows_) {
    Batch flat = batch;
    for (Column& column : flat.columns) column = column.flatten_keeping_width();
    return distribute(flat, partition_of_row);
  }
  pending_.append(batch);
  pending_partitions_.insert(pending_partitions_.end(), partition_of_row, partition_of_row + batch.rows);
  if (pending_.rows() >= wanted_rows_ || pending_.allocated_bytes() > kMaxPendingBytes) distribute_pending();
}

void BatchPartitioner::distribute_pending() {
  if (pending_.rows() == 0) return;
  distribute(pending_.build(), pending_partitions_.data());
  pending_partitions_.clear();
}

void BatchPartitioner::distribute(const Batch& batch, const std::uint32_t* partition_of_row) {
  const std::size_t rows = batch.rows;
  const std::optional<std::uint32_t> common = common_partition({partition_of_row, rows});
  if (!common)
    return distribute_rows(batch, partition_of_row, std::views::iota(RowId{0}, static_cast<RowId>(rows)));

  // Counting them with the others would make each row wait for the one before.
  RowId* common_rows = common_rows_.get(2 * rows + 1);
  RowId* other_rows = common_rows + rows + 1;
  std::size_t count = 0;
  for (RowId row = 0; row < rows; ++row) {
    common_rows[count] = other_rows[row - count] = row;
    count += partition_of_row[row] == *common;
  }
  append(*common, batch, {common_rows, count});
  distribute_rows(batch, partition_of_row, RowIds(other_rows, rows - count));
}

template <typename Rows>
void BatchPartitioner::distribute_rows(const Batch& batch, const std::uint32_t* partition_of_row, Rows rows) {
  std::ranges::fill(ends_, 0);
  std::uint32_t* ends = ends_.data();
  for (const RowId row : rows) ++ends[partition_of_row[row]];
  std::uint32_t total = 0;
  for (std::uint32_t& end : ends_) total += std::exchange(end, total);
  RowId* order = order_.get(rows.size());
  for (const RowId row : rows) order[ends[partition_of_row[row]]++] = row;

  RowId begin = 0;
  for (std::uint32_t partition = 0; partition < pages_.size(); begin = ends[partition++]) {
    if (ends[partition] > begin) append(partition, batch, {order + begin, order + ends[partition]});
  }
}

void BatchPartitioner::append(std::uint32_t partition, const Batch& batch, RowIds rows) {
  const std::size_t run = rows.size();
  BatchBuilder& page = pages_[partition];
  page_bytes_ -= page.allocated_bytes();
  page.append(batch, rows);
  // Handing over before the next run would overflow saves doubling the page for a few rows.
  std::size_t& capacity = capacities_[partition];
  const std::size_t bytes = page.allocated_bytes();
  const bool is_full = page.rows() + run + run / 2 > (capacity > 0 ? capacity : page_rows_);
  if (is_full || bytes > (capacity > 0 ? 2 : 1) * kMaxPageBytes) {
    Batch full = page.build();
    // A little under a power of two, so that a column and its padding do not take the allocator's next size.
    capacity =
        std::min(page_rows_ - page_rows_ / 128, std::max(kMaxPageBytes * full.rows / (bytes + 1), 4 * run));
    page = BatchBuilder(capacity);
    receiver_(partition, packing_->unpack(std::move(full)));
  } else {
    page_bytes_ += bytes;
  }
}

void BatchPartitioner::flush() {
  distribute_pending();
  for (std::uint32_t partition = 0; partition < pages_.size(); ++partition) {
    if (pages_[partition].rows() == 0) continue;
    page_bytes_ -= pages_[partition].allocated_bytes();
    capacities_[partition] = 0;
    receiver_(partition, packing_->unpack(std::exchange(pages_[partition], BatchBuilder()).build()));
  }
}

void BatchPartitioner::stay_within(Reservation& memory, std::size_t share) {
  const std::size_t bytes = allocated_bytes();
  // Under a tiny budget, the drivers' least amounts together must still fit.
  const std::size_t least = std::clamp(share, kLeastHeldBytes / 4, kLeastHeldBytes);
  if (bytes > least && (bytes > share || !memory.try_resize(bytes))) flush();
  memory.resize(allocated_bytes());
}

std::size_t BatchPartitioner::allocated_bytes() const {
  return page_bytes_ + pending_.allocated_bytes() + pending_partitions_.capacity() * sizeof(std::uint32_t);
}

}  // namespace jaldi
