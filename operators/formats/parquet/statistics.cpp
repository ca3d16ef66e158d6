#include "operators/formats/parquet/statistics.h"

#include <algorithm>
#include <cmath>

#include "operators/formats/conform.h"

namespace jaldi {
namespace {

void add_bounds(const FileColumn& column, const ChunkStatistics& stored, ColumnStatistics& result) {
  const ValueLayout& layout = *column.layout;
  const bool is_signed = layout.physical < PhysicalType::kByteArray && !layout.is_unsigned;
  ChunkStatistics::Bounds bounds;
  if (is_signed) bounds = stored.signed_bounds;
  if (column.has_ordered_bounds && stored.bounds.min) bounds = stored.bounds;
  if (!bounds.min || !bounds.max) return;
  Value min = decode_bound(layout, *bounds.min);
  Value max = decode_bound(layout, *bounds.max);
  if (min.is_null() || max.is_null() || min > max) return;
  // A writer that let NaN into its comparisons may have got the other bound wrong too.
  if (layout.type.is_floating() && std::isnan(max.as_floating())) return;
  result.min = std::move(min);
  result.max = std::move(max);
}

/// Dictionary codes hardly compress, so what the whole chunk gained was gained on its dictionary.
std::uint64_t guess_dictionary_entries(const ValueLayout& layout, const ChunkMetadata& chunk) {
  constexpr double kHeaderSize = 15;
  const double stored = std::max(static_cast<double>(chunk.dictionary_size) - kHeaderSize, 1.0);
  const double gained = static_cast<double>(chunk.inflated_size) - static_cast<double>(chunk.size);
  const double best_compression = std::min(8.0, 1 + stored / 64);  // A few bytes have little to repeat.
  const double inflated = std::clamp(stored + gained, stored, stored * best_compression);
  auto width = static_cast<double>(layout.width);
  if (layout.physical == PhysicalType::kByteArray) {
    constexpr double kUsualLength = 16;
    const auto& [min, max] = chunk.statistics.bounds;
    width = sizeof(std::uint32_t) +
            (min && max ? static_cast<double>(min->size() + max->size()) / 2 : kUsualLength);
  }
  return static_cast<std::uint64_t>(std::max(inflated / width, 1.0));
}

std::uint64_t guess_distinct(const ValueLayout& layout, const ChunkMetadata& chunk,
                             const ColumnStatistics& known, std::uint64_t rows) {
  std::uint64_t guess = rows - known.null_count.value_or(0);
  if (chunk.statistics.distinct_count.value_or(0) > 0)
    return std::min(guess, *chunk.statistics.distinct_count);
  if (chunk.dictionary_size > 0 && !chunk.has_plain_pages) {
    guess = std::min(guess, guess_dictionary_entries(layout, chunk));
  }
  if (!known.min.is_null() && layout.type.storage() <= Storage::kInt128) {
    const UInt128 steps = static_cast<UInt128>(known.max.as_integer()) - known.min.as_integer();
    if (steps < guess) guess = steps + 1;
  }
  return guess;
}

}  // namespace

ColumnStatistics statistics_of(const FileColumn& column, const Type& declared, const ChunkMetadata& chunk,
                               std::uint64_t rows) {
  const ValueLayout& layout = *column.layout;
  ColumnStatistics result;
  result.null_count = layout.is_optional ? chunk.statistics.null_count : 0;
  if (result.null_count > rows) result.null_count.reset();
  add_bounds(column, chunk.statistics, result);
  result.distinct_estimate = guess_distinct(layout, chunk, result, rows);
  if (keeps_values(layout.type, declared)) return result;
  // A conversion may change the order and, unless it only cuts strings, make NULLs.
  const bool only_cuts = layout.type.is_text() && declared.is_text();
  return {.null_count = only_cuts ? result.null_count : std::nullopt,
          .distinct_estimate = result.distinct_estimate};
}

}  // namespace jaldi
