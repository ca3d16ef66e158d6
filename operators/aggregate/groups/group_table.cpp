#include "operators/aggregate/groups/group_table.h"

#include <array>

namespace jaldi {
namespace {

constexpr std::size_t kBatchesBetweenRunChecks = 16;

}  // namespace

const GroupId* GroupTable::find_or_add(std::span<const Column> given_keys, std::size_t rows) {
  if (groups_.size() < rows) groups_.resize(rows);
  GroupId* groups = groups_.data();
  if (given_keys.empty()) {
    if (store_.size() == 0) store_.append({}, std::array<RowId, 1>{});
    return groups;  // Nothing ever overwrites these zeros.
  }
  std::vector<Column> keys;
  for (const Column& key : given_keys) {
    const bool is_narrow = key.storage() != key.type().storage();
    keys.push_back(is_narrow || codes_.wants_flat_keys() ? key.flatten() : key);
  }
  if (codes_.prepare(keys, rows, store_)) {
    codes_.find_or_add(keys, rows, store_, hashes_, groups);
  } else if (!hash_runs(keys, rows, groups)) {
    hashes_.find_or_add(keys, rows, store_, groups);
  }
  return groups;
}

/// Does nothing and returns false unless runs save half the hashing.
bool GroupTable::hash_runs(std::span<const Column> keys, std::size_t rows, GroupId* groups) {
  if (batches_until_run_check_ > 0) {
    --batches_until_run_check_;
    return false;
  }
  const std::size_t run_count = runs_.find(keys, rows);
  if (2 * run_count > rows) {
    batches_until_run_check_ = kBatchesBetweenRunChecks;
    return false;
  }
  GroupId* run_groups = run_groups_.get(run_count);
  hashes_.find_or_add(runs_.number(keys, rows, groups), run_count, store_, run_groups);
  for (std::size_t row = 0; row < rows; ++row) groups[row] = run_groups[groups[row]];
  return true;
}

std::size_t GroupTable::allocated_bytes() const {
  return store_.allocated_bytes() + codes_.allocated_bytes() + hashes_.allocated_bytes();
}

}  // namespace jaldi
