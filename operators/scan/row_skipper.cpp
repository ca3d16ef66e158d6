#include "operators/scan/row_skipper.h"

#include <algorithm>
#include <bit>

#include "operators/scan/equal_values.h"
#include "operators/scan/pruning.h"

namespace jaldi {
namespace {

/// With more values, nearly any filter seems to hold one.
constexpr std::size_t kMostLookedUpValues = 256;

}  // namespace

RowSkipper::RowSkipper(const ScanPlan& plan, std::span<const KeyTest> key_tests, Counters& counters)
    : plan_(plan), key_tests_(key_tests), counters_(counters) {
  for (const ScanPlan::Filter& filter : plan.filters) {
    if (filter.columns.size() != 1 || filter.columns[0] >= plan.file_schema.size()) continue;
    tested_columns_.insert(filter.columns[0]);
    auto values = equal_values(filter.condition, filter.columns[0]);
    if (values && values->size() <= kMostLookedUpValues && std::ranges::none_of(*values, &Value::is_null))
      lookups_.push_back({filter.columns[0], std::move(*values)});
  }
  for (const KeyTest& test : key_tests) {
    if (test.column < plan.file_schema.size()) tested_columns_.insert(test.column);
  }
}

void RowSkipper::start(const Split& split, SplitReader& reader) {
  gaps_.clear();
  position_ = split.rows.begin;
  end_ = split.rows.end;
  if (position_ > 0) reader.skip(position_);
  if (std::has_single_bit(++splits_since_gain_)) add_gaps_of_zones(split);
  if (!gaps_.empty()) splits_since_gain_ = 0;
  for (const auto& [column, values] : lookups_)
    std::ranges::copy(split.file->rows_without(split.index, column, values), std::back_inserter(gaps_));
  std::ranges::sort(gaps_, std::greater(), &SplitRows::begin);
}

void RowSkipper::add_gaps_of_zones(const Split& split) {
  for (const std::size_t column : tested_columns_) {
    for (const Zone& zone : split.file->zones(split.index, column)) {
      if (!zone_may_match(plan_, key_tests_, column, zone)) gaps_.push_back(zone.rows);
    }
  }
}

std::size_t RowSkipper::next_window(SplitReader& reader, std::size_t max_rows) {
  const std::uint64_t start = position_;
  for (; !gaps_.empty() && gaps_.back().begin <= position_; gaps_.pop_back())
    position_ = std::clamp(gaps_.back().end, position_, end_);
  if (position_ > start) {
    reader.skip(position_ - start);
    counters_.add(kRowsSkipped, position_ - start);
  }
  if (position_ == end_) return 0;
  const std::uint64_t stop = gaps_.empty() ? end_ : std::min(gaps_.back().begin, end_);
  const std::size_t rows = reader.next_window(std::min<std::uint64_t>(max_rows, stop - position_));
  position_ += rows;
  return rows;
}

}  // namespace jaldi
