#include "operators/aggregate/groups/group_table.h"

#include <array>
#include <numeric>
#include <utility>

#include "operators/aggregate/groups/key_bundles.h"

namespace jaldi {
namespace {

constexpr std::size_t kBatchesBetweenRunChecks = 16;

}  // namespace

GroupTable::GroupTable(std::span<const Type> key_types, std::size_t expected_groups, Bundling bundling)
    : bundling_(bundling), store_(key_types), codes_(key_types), hashes_(expected_groups) {}

GroupTable::~GroupTable() = default;

const GroupId* GroupTable::find_or_add(std::span<const Column> given_keys, std::size_t rows) {
  if (groups_.size() < rows) groups_.resize(rows);
  GroupId* groups = groups_.data();
  if (given_keys.empty()) {
    if (store_.size() == 0) store_.append({}, std::array<RowId, 1>{});
    return groups;  // Nothing ever overwrites these zeros.
  }
  std::vector<Column> keys = packed(given_keys, rows);
  for (Column& key : keys) {
    const bool is_narrow = key.storage() != key.type().storage();
    if (is_narrow || codes_.wants_flat_keys()) key = key.flatten();
  }
  if (codes_.prepare(keys, rows, store_)) {
    codes_.find_or_add(keys, rows, store_, hashes_, groups);
  } else if (!hash_runs(keys, rows, groups)) {
    hashes_.find_or_add(keys, rows, store_, groups);
  }
  return groups;
}

std::vector<Column> GroupTable::packed(std::span<const Column> keys, std::size_t rows) {
  if (std::exchange(bundling_, Bundling::kNever) == Bundling::kIfItPays) {
    bundles_ = KeyBundles::for_keys(keys);
    if (bundles_) {
      const std::vector<Type> types = bundles_->packed_types(keys);
      store_ = KeyStore(types);
      codes_ = CodeIndex(types);
    }
  }
  if (bundles_ && !bundles_->suits(keys)) unbundle(types_of(keys));
  return bundles_ ? bundles_->pack(keys, rows) : std::vector(keys.begin(), keys.end());
}

void GroupTable::unbundle(std::span<const Type> types) {
  KeyStore plain(types);
  store_.for_each_chunk(0, [&](const std::vector<Column>& /*packed*/, GroupRange range) {
    std::vector<RowId> rows(range.count);
    std::iota(rows.begin(), rows.end(), 0);
    plain.append(keys(range), rows);
  });
  store_ = std::move(plain);
  codes_ = CodeIndex(types);
  hashes_.clear();
  bundles_.reset();
}

std::vector<Column> GroupTable::keys(GroupRange range) const {
  std::vector<Column> keys = encoded_keys(range);
  for (Column& key : keys) key = key.flatten();
  return keys;
}

std::vector<Column> GroupTable::encoded_keys(GroupRange range) const {
  return bundles_ ? bundles_->unpack(store_.keys(range)) : store_.keys(range);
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
  return store_.allocated_bytes() + codes_.allocated_bytes() + hashes_.allocated_bytes() +
         (bundles_ ? bundles_->allocated_bytes() : 0);
}

}  // namespace jaldi
