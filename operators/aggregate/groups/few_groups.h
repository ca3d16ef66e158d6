#pragma once

#include <vector>

#include "operators/aggregate/accumulator.h"

namespace jaldi {

/// Lists the rows of a batch by group, when there are so few groups that updating their states row by row
/// would wait on the stores of earlier rows.
class FewGroups {
 public:
  /// For GroupedRows::by_group: empty if it does not pay, and valid until the next call.
  std::span<const GroupRows> split(const GroupedRows& rows);

 private:
  std::vector<GroupRows> groups_;
  Scratch<RowId> rows_;
};

}  // namespace jaldi
