#pragma once

#include "operators/aggregate/groups/code_index.h"
#include "operators/aggregate/groups/key_runs.h"

namespace jaldi {

/// Numbers the distinct keys that it is shown, each batch in the cheapest way that suits it: by codes, by
/// hashing one row of each run, or by hashing every row. NULL equals NULL. Not thread-safe.
class GroupTable {
 public:
  explicit GroupTable(std::span<const Type> key_types, std::size_t expected_groups = 0)
      : store_(key_types), codes_(key_types), hashes_(expected_groups) {}

  /// The group of each row, valid until the next call. Keys may have any encoding and width.
  const GroupId* find_or_add(std::span<const Column> keys, std::size_t rows);

  [[nodiscard]] std::size_t size() const { return store_.size(); }
  [[nodiscard]] std::vector<Column> keys(GroupRange range) const { return store_.keys(range); }
  /// As CodeIndex's.
  [[nodiscard]] double key_space() const { return codes_.key_space(); }
  [[nodiscard]] std::size_t allocated_bytes() const;

 private:
  bool hash_runs(std::span<const Column> keys, std::size_t rows, GroupId* groups);

  KeyStore store_;
  CodeIndex codes_;
  HashIndex hashes_;
  KeyRuns runs_;
  std::size_t batches_until_run_check_ = 0;
  std::vector<GroupId> groups_;
  Scratch<GroupId> run_groups_;
};

}  // namespace jaldi
