#include "runtime/sort/run_writer.h"

#include "runtime/sort/word_sort.h"

namespace jaldi {
namespace {

/// A run is sorted in one call, which must be short, and its rows are then fetched from the cache.
constexpr std::size_t kBatchesPerRun = 128;
constexpr std::size_t kLargestRunBytes = std::size_t{32} << 20;

std::size_t run_rows(std::size_t limit, std::size_t batch_rows) {
  const std::size_t longest = kBatchesPerRun * batch_rows;
  return limit < longest / 2 ? std::max(2 * limit, batch_rows) : longest;
}

}  // namespace

RunWriter::RunWriter(const RowOrder& order, std::size_t limit, SortedRuns& runs, const Resources& resources)
    : order_(order),
      limit_(limit),
      runs_(runs),
      most_rows_(run_rows(limit, resources.batch_rows())),
      most_bytes_(
          std::min(kLargestRunBytes, resources.memory->limit() / 8 / thread_count(resources.settings))),
      memory_(*resources.memory) {}

void RunWriter::add(const Batch& batch) {
  // Growing the buffer would copy it, only to find it too large.
  const bool would_grow = capacity_ > 0 && buffer_.rows() > 0 && buffer_.rows() + batch.rows > capacity_;
  if (would_grow && (2 * buffer_.allocated_bytes() >= most_bytes_ || 2 * capacity_ > most_rows_)) make_room();
  if (threshold_.rows == 0) {
    buffer_.append(batch);
  } else {
    const RowIds rows = rows_before_threshold(batch);
    if (rows.empty()) return;
    buffer_.append(batch, rows);
  }
  if (buffer_.rows() >= most_rows_ || buffer_.allocated_bytes() >= most_bytes_) make_room();
  // Sorting makes a copy. The buffer is small enough to be taken even from a spent budget.
  memory_.resize(2 * buffer_.allocated_bytes());
}

void RunWriter::flush() {
  if (buffer_.rows() == 0) return;
  const Batch sorted = sort_buffer();
  memory_.resize(0);
  runs_.add(sorted);
}

RowIds RunWriter::rows_before_threshold(const Batch& batch) {
  SortPrefix* prefixes = prefixes_.get(batch.rows);
  order_.write_prefixes(batch, prefixes);
  RowId* rows = survivors_.get(batch.rows);
  std::size_t count = 0;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (prefixes[row] > threshold_prefix_) continue;
    if (prefixes[row] < threshold_prefix_ || order_.break_tie(batch, row, threshold_, 0) < 0)
      rows[count++] = row;
  }
  return {rows, count};
}

Batch RunWriter::sort_buffer() {
  const Batch rows = buffer_.build();
  const Batch sorted = sorted_rows(rows, order_.keys(), limit_);
  return sorted.rows < rows.rows ? compact(sorted) : sorted;
}

void RunWriter::make_room() {
  const Batch sorted = sort_buffer();
  if (sorted.rows == limit_) {
    threshold_ = compact(slice(sorted, limit_ - 1, 1));
    order_.write_prefixes(threshold_, &threshold_prefix_);
    if (2 * limit_ <= most_rows_ && 4 * retained_bytes(sorted) <= most_bytes_) return buffer_.append(sorted);
  }
  runs_.add(sorted);
  capacity_ = sorted.rows;
  buffer_ = BatchBuilder(capacity_);
}

}  // namespace jaldi
