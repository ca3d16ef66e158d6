#include "operators/scan/pruning.h"

#include <algorithm>

#include "operators/expression/evaluator.h"
#include "operators/expression/range_test.h"

namespace jaldi {
namespace {

/// A format that counts NULLs counts its rows too.
ColumnRange range_from(ColumnStatistics known, std::uint64_t rows) {
  return {std::move(known.min), std::move(known.max), known.null_count != 0, known.null_count != rows};
}

bool may_hold_key(const KeyTest& test, const ColumnRange& range) {
  return range.may_have_values && test.keys->may_overlap(range.min, range.max);
}

}  // namespace

bool location_may_match(const ScanPlan& plan, std::span<const KeyTest> key_tests,
                        const ScanPlan::Location& location) {
  Batch row{.columns = std::vector<Column>(plan.file_schema.size()), .rows = 1};
  while (row.columns.size() < plan.first_virtual_column) {
    row.columns.push_back(plan.partition_column(location, row.columns.size(), 1));
  }
  const auto passes = [&](const KeyTest& test) {
    RowId selected = 0;
    if (!plan.is_partition_column(test.column)) return !test.keys->is_empty();
    return test.keys->select(row.columns[test.column], &selected) > 0;
  };
  return std::ranges::all_of(key_tests, passes) && !Predicate(plan.partition_filter).select(row).empty();
}

bool split_may_match(const ScanPlan& plan, std::span<const KeyTest> key_tests,
                     const ScanPlan::Location& location, const FormatFile& file, std::size_t split) {
  const std::function<ColumnRange(std::uint32_t)> range_of = [&](std::uint32_t column) -> ColumnRange {
    if (plan.is_partition_column(column)) {
      const Value& value = location.partition_values[column - plan.file_schema.size()];
      return {value, value, value.is_null(), !value.is_null()};
    }
    if (column >= plan.first_virtual_column) return {{}, {}, true, true};
    ColumnStatistics known = file.statistics(split, column);
    const std::uint64_t rows = known.null_count ? file.estimated_rows(split) : 0;
    return range_from(std::move(known), rows);
  };
  const auto may_join = [&](const KeyTest& test) { return may_hold_key(test, range_of(test.column)); };
  const auto may_pass = [&](const ScanPlan::Filter& filter) {
    return may_be_true(filter.condition, range_of);
  };
  return std::ranges::all_of(key_tests, may_join) && std::ranges::all_of(plan.filters, may_pass);
}

bool zone_may_match(const ScanPlan& plan, std::span<const KeyTest> key_tests, std::size_t column,
                    const Zone& zone) {
  const ColumnRange range = range_from(zone.statistics, zone.rows.end - zone.rows.begin);
  const auto may_join = [&](const KeyTest& test) {
    return test.column != column || may_hold_key(test, range);
  };
  const auto may_pass = [&](const ScanPlan::Filter& filter) {
    return filter.columns.size() != 1 || filter.columns[0] != column ||
           may_be_true(filter.condition, [&](std::uint32_t) { return range; });
  };
  return std::ranges::all_of(key_tests, may_join) && std::ranges::all_of(plan.filters, may_pass);
}

}  // namespace jaldi
