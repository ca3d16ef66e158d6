#include "planner/statistics/table_files.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "operators/formats/bucket_file.h"
#include "operators/scan/converted_file.h"
#include "operators/scan/data_files.h"

namespace jaldi {
namespace {

constexpr std::size_t kSampledLocations = 64;
constexpr std::size_t kSampledFiles = 4;
constexpr std::size_t kSampledSplits = 6;
constexpr std::size_t kSampledRows = 8192;
constexpr double kBytesOfUnseenRow = 16;
// With fewer distinct values a row than this, a sample has seen most of those in its range.
constexpr double kRepeatingShare = 0.5;

// At most `limit` positions below `count`, evenly spread, with the first and the last: sorted data ends
// there.
std::vector<std::size_t> spread(std::size_t count, std::size_t limit) {
  std::vector<std::size_t> positions;
  const std::size_t taken = std::min(count, limit);
  for (std::size_t i = 0; i < taken; ++i) positions.push_back(taken == 1 ? 0 : i * (count - 1) / (taken - 1));
  return positions;
}

// The run may prune that file away. If it does not, it reports the damage.
void unless_damaged(const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kData && error.code() != ErrorCode::kFile) throw;
  }
}

void extend(std::optional<ColumnEstimate::Range>& range, double min, double max) {
  range = {std::min(min, range ? range->min : min), std::max(max, range ? range->max : max)};
}

// For a format that keeps no statistics: those of the split's first rows, and the number of these.
std::pair<ColumnStatistics, double> sample_rows(const FormatFile& file, std::size_t split,
                                                std::size_t column) {
  const auto reader = file.read_split(split, {&column, 1});
  std::vector<RowId> rows(reader->next_window(kSampledRows));
  if (rows.empty()) return {};
  std::iota(rows.begin(), rows.end(), 0);
  const Column values = reader->read(column, rows);
  std::set<Value> distinct;
  ColumnStatistics statistics{.null_count = 0};
  for (const RowId row : rows) {
    if (values.is_null(row)) {
      ++*statistics.null_count;
    } else {
      distinct.insert(values.value_at(row));
    }
  }
  statistics.distinct_estimate = distinct.size();
  // The first rows of a key that keeps growing say nothing of its range.
  if (!distinct.empty() && (rows.size() < kSampledRows || distinct.size() < rows.size() * kRepeatingShare)) {
    statistics.min = *distinct.begin();
    statistics.max = *distinct.rbegin();
  }
  return {statistics, rows.size()};
}

// The sums of the sampled splits' statistics.
struct SplitTotals {
  void add(const ColumnStatistics& statistics, double split_rows) {
    rows += split_rows;
    nulls += static_cast<double>(statistics.null_count.value_or(0));
    const auto min = position_of(statistics.min);
    const auto max = position_of(statistics.max);
    if (min && max) {
      extend(range, *min, *max);
      widest = std::max(widest, *max - *min + 1);
    }
    const double guess =
        statistics.distinct_estimate ? static_cast<double>(*statistics.distinct_estimate) : split_rows;
    distinct += guess;
    most_distinct = std::max(most_distinct, guess);
  }

  double rows = 0;
  double nulls = 0;
  double distinct = 0;
  double most_distinct = 0;
  double widest = 0;
  std::optional<ColumnEstimate::Range> range;
};

}  // namespace

std::optional<double> position_of(const Value& value) {
  const auto number = value.visit([]<typename T>(const T& content) -> std::optional<double> {
    if constexpr (std::is_same_v<T, Int128> || std::is_same_v<T, double>) return static_cast<double>(content);
    return std::nullopt;
  });
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::vector<Partition> scan_locations(const plan::Scan& scan, FileSystem& files) {
  if (!scan.partitions) return {{.location = scan.table->location}};
  std::vector<Partition> present = *scan.partitions;
  std::erase_if(present, [&](const Partition& partition) { return !files.status(partition.location); });
  return present;
}

TableFiles::TableFiles(const plan::Scan& scan, FileSystem& files, const FunctionRegistry& functions)
    : table_(scan.table),
      partitions_(scan.partitions),
      files_(files),
      locations_(scan_locations(scan, files)) {
  const std::vector<std::size_t> listed = spread(locations_.size(), kSampledLocations);
  std::vector<std::pair<FileStatus, const Table*>> found;
  double bytes = 0;
  for (const std::size_t index : listed) {
    const Table* layout = locations_[index].layout ? locations_[index].layout.get() : table_.get();
    for (FileStatus& file : list_data_files(files, locations_[index].location)) {
      bytes += static_cast<double>(file.size * locations_.size()) / static_cast<double>(listed.size());
      if (file.size > 0) found.emplace_back(std::move(file), layout);
    }
  }
  double sampled_bytes = 0;
  for (const std::size_t index : spread(found.size(), kSampledFiles)) {
    unless_damaged([&] {
      const auto& [status, layout] = found[index];
      auto file = convert_file(
          functions.format(layout->format).open(files.open(status.path), layout->columns, layout->properties),
          layout->columns, table_->columns);
      for (std::size_t split = 0; split < file->split_count(); ++split)
        rows_ += static_cast<double>(file->estimated_rows(split));
      sampled_bytes += static_cast<double>(status.size);
      sample_.push_back(std::move(file));
    });
  }
  rows_ = sampled_bytes > 0 ? rows_ * bytes / sampled_bytes : bytes / kBytesOfUnseenRow;
}

const ColumnEstimate& TableFiles::column(std::size_t position) {
  if (const auto known = columns_.find(position); known != columns_.end()) return known->second;
  const std::size_t stored = table_->columns.size();
  ColumnEstimate estimate{.distinct = rows_};
  if (position < stored) {
    estimate = estimate_stored(position);
  } else if (position < stored + table_->partition_columns.size()) {
    estimate = estimate_partition(position - stored);
  }
  estimate.source_distinct = estimate.distinct = std::max(1.0, std::min(estimate.distinct, rows_));
  estimate.source_rows_left = estimate.source_rows = rows_;
  return columns_[position] = estimate;
}

ColumnEstimate TableFiles::estimate_stored(std::size_t column) const {
  SplitTotals totals;
  for (const auto& file : sample_) {
    for (const std::size_t split : spread(file->split_count(), kSampledSplits)) {
      const ColumnStatistics known = file->statistics(split, column);
      if (known.null_count || known.distinct_estimate || !known.min.is_null()) {
        totals.add(known, static_cast<double>(file->estimated_rows(split)));
      } else if (split == 0 || split + 1 == file->split_count()) {
        unless_damaged([&] {
          const auto [sampled, rows] = sample_rows(*file, split, column);
          totals.add(sampled, rows);
        });
      }
    }
  }
  if (totals.rows == 0) return {};
  ColumnEstimate estimate{.null_fraction = std::min(1.0, totals.nulls / totals.rows), .range = totals.range};
  const bool is_counted = totals.range && !table_->columns[column].type.is_floating();
  const double span = is_counted ? totals.range->max - totals.range->min + 1 : 0;
  estimate.distinct = rows_ * totals.distinct / totals.rows;
  // Splits that repeat their values a lot have seen all that their range holds.
  if (totals.distinct < totals.rows * kRepeatingShare) {
    estimate.distinct =
        std::min(estimate.distinct, totals.most_distinct * (is_counted ? span / totals.widest : 1));
  }
  if (is_counted) estimate.distinct = std::min(estimate.distinct, span);
  return estimate;
}

ColumnEstimate TableFiles::estimate_partition(std::size_t column) const {
  ColumnEstimate estimate;
  std::set<Value> values;
  for (const Partition& partition : *partitions_) {
    values.insert(partition.values[column]);
    if (const auto position = position_of(partition.values[column]))
      extend(estimate.range, *position, *position);
  }
  estimate.distinct = static_cast<double>(values.size());
  return estimate;
}

const std::vector<std::size_t>& TableFiles::files_by_bucket() {
  if (files_by_bucket_) return *files_by_bucket_;
  const std::uint32_t buckets = table_->bucketing->buckets;
  std::vector<std::size_t> counts(buckets);
  for (const Partition& partition : locations_) {
    for (const FileStatus& file : list_table_files(files_, partition.location)) {
      if (file.size == 0) continue;
      const std::uint32_t bucket = bucket_of_file(file.path).value_or(buckets);
      if (bucket >= buckets) return files_by_bucket_.emplace();
      ++counts[bucket];
    }
  }
  return files_by_bucket_.emplace(std::move(counts));
}

}  // namespace jaldi
