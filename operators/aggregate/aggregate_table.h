#pragma once

#include "operators/aggregate/aggregation.h"
#include "operators/aggregate/groups/group_table.h"
#include "runtime/memory/memory_budget.h"

namespace jaldi {

/// Groups with their states. It is first filled and then read, once. Not thread-safe.
class AggregateTable {
 public:
  AggregateTable(const Aggregation& aggregation, MemoryBudget& memory, std::size_t expected_groups = 0);

  void add(const Batch& batch, Content content);
  /// Charges what the table has grown to. If the budget is spent it returns false, and should be emptied.
  [[nodiscard]] bool try_reserve();

  [[nodiscard]] bool has_unread() const { return read_groups_ < size(); }
  /// The next groups, at least one.
  Batch read(std::size_t max_rows, Content content);

  [[nodiscard]] std::size_t size() const { return groups_.size(); }
  [[nodiscard]] double key_space() const { return groups_.key_space(); }
  [[nodiscard]] std::size_t reserved_bytes() const { return reservation_.size(); }

 private:
  const Aggregation& aggregation_;
  GroupTable groups_;
  Accumulators accumulators_;
  Reservation reservation_;
  std::size_t read_groups_ = 0;
};

}  // namespace jaldi
