#include "operators/aggregate/aggregate_table.h"

namespace jaldi {
namespace {

// A table may always have this much, so that it makes progress whoever else holds the budget.
constexpr std::size_t kGuaranteedBytes = 512 << 10;

}  // namespace

AggregateTable::AggregateTable(const Aggregation& aggregation, MemoryBudget& memory,
                               std::size_t expected_groups)
    : aggregation_(aggregation),
      groups_(aggregation.key_types(), expected_groups),
      accumulators_(aggregation),
      reservation_(memory) {}

void AggregateTable::add(const Batch& batch, Content content) {
  const GroupId* groups = groups_.find_or_add(aggregation_.keys_of(batch), batch.rows);
  accumulators_.add({batch.rows, groups, size()}, batch, content);
}

bool AggregateTable::try_reserve() {
  const std::size_t bytes = groups_.allocated_bytes() + accumulators_.allocated_bytes();
  if (bytes > kGuaranteedBytes && reservation_.try_resize(bytes)) return true;
  reservation_.resize(bytes);
  return bytes <= kGuaranteedBytes;
}

Batch AggregateTable::read(std::size_t max_rows, Content content) {
  const GroupRange range{read_groups_, std::min(max_rows, size() - read_groups_)};
  read_groups_ += range.count;
  return accumulators_.read(groups_.encoded_keys(range), range, content);
}

}  // namespace jaldi
