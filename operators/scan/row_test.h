#pragma once

#include <memory>

#include "operators/scan/key_gathering.h"
#include "operators/scan/scan_plan.h"

namespace jaldi {

/// One of the tests that a scan's rows must pass. One driver owns it.
class RowTest {
 public:
  virtual ~RowTest() = default;
  [[nodiscard]] virtual std::span<const std::size_t> columns() const = 0;
  /// Whether it wants to see the next window. It is asked once for each.
  virtual bool takes_part() { return true; }
  /// The rows that pass: ascending, and valid until the next call.
  virtual RowIds select(const Batch& input) = 0;
};

std::unique_ptr<RowTest> make_row_test(const ScanPlan::Filter& filter);
std::unique_ptr<RowTest> make_row_test(const KeyTest& test);

}  // namespace jaldi
