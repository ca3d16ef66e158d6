#include "operators/scan/pruning.h"

#include <algorithm>

#include "operators/expression/evaluator.h"
#include "operators/expression/range_test.h"

namespace jaldi {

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
    // A format that counts NULLs counts its rows too.
    return {std::move(known.min), std::move(known.max), known.null_count != 0,
            known.null_count != file.estimated_rows(split)};
  };
  const auto may_hold_key = [&](const KeyTest& test) {
    const ColumnRange range = range_of(test.column);
    return range.may_have_values && test.keys->may_overlap(range.min, range.max);
  };
  const auto may_pass = [&](const ScanPlan::Filter& filter) {
    return may_be_true(filter.condition, range_of);
  };
  return std::ranges::all_of(key_tests, may_hold_key) && std::ranges::all_of(plan.filters, may_pass);
}

}  // namespace jaldi
