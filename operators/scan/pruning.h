#pragma once

#include "operators/scan/key_gathering.h"
#include "operators/scan/scan_plan.h"

namespace jaldi {

/// Whether the rows of a location can pass, going by its partition values. This settles the plan's partition
/// filter and the key tests on partition columns, so rows need not be tested against those.
bool location_may_match(const ScanPlan& plan, std::span<const KeyTest> key_tests,
                        const ScanPlan::Location& location);

/// False only if the file's statistics show that no row of the split can pass.
bool split_may_match(const ScanPlan& plan, std::span<const KeyTest> key_tests,
                     const ScanPlan::Location& location, const FormatFile& file, std::size_t split);

/// The same for a zone of one column, going by the tests that read only that column.
bool zone_may_match(const ScanPlan& plan, std::span<const KeyTest> key_tests, std::size_t column,
                    const Zone& zone);

}  // namespace jaldi
