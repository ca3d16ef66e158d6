#pragma once

#include <optional>

#include "operators/aggregate/groups/group_table.h"
#include "runtime/memory/memory_budget.h"
#include "runtime/sort/row_order.h"

namespace jaldi {

/// Drops rows that cannot be first in their partition, because an earlier row beat them. It keeps no rows,
/// only each partition's best prefix of keys, and gives up when that does not pay. Not thread-safe.
class LeaderFilter {
 public:
  /// `keys` begin with those of the partition.
  LeaderFilter(std::span<const SortKey> keys, std::size_t partition_keys, MemoryBudget& memory);

  Batch apply(const Batch& input);

 private:
  [[nodiscard]] bool is_worth_going_on();

  RowOrder partitioning_;
  RowOrder order_;
  std::optional<GroupTable> partitions_;
  std::vector<SortPrefix> leaders_;
  Reservation reservation_;
  std::size_t seen_rows_ = 0;
};

}  // namespace jaldi
