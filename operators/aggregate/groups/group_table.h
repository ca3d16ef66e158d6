#pragma once

#include "operators/aggregate/groups/code_index.h"
#include "operators/aggregate/groups/key_runs.h"

namespace jaldi {

class KeyBundles;

/// Numbers the distinct keys that it is shown, each batch in the cheapest way that suits it: by codes, by
/// hashing one row of each run, or by hashing every row. NULL equals NULL. Not thread-safe.
class GroupTable {
 public:
  /// Whether the first batch may make it use KeyBundles.
  enum class Bundling { kIfItPays, kNever };

  explicit GroupTable(std::span<const Type> key_types, std::size_t expected_groups = 0,
                      Bundling bundling = Bundling::kIfItPays);
  ~GroupTable();

  /// The group of each row, valid until the next call. Keys may have any encoding and width.
  const GroupId* find_or_add(std::span<const Column> keys, std::size_t rows);

  [[nodiscard]] std::size_t size() const { return store_.size(); }
  /// Flat columns.
  [[nodiscard]] std::vector<Column> keys(GroupRange range) const;
  /// Keys that came as dictionaries over lasting columns may still be such.
  [[nodiscard]] std::vector<Column> encoded_keys(GroupRange range) const;
  /// As CodeIndex's.
  [[nodiscard]] double key_space() const { return codes_.key_space(); }
  [[nodiscard]] std::size_t allocated_bytes() const;

 private:
  std::vector<Column> packed(std::span<const Column> keys, std::size_t rows);
  void unbundle(std::span<const Type> types);
  bool hash_runs(std::span<const Column> keys, std::size_t rows, GroupId* groups);

  Bundling bundling_;
  /// If it is set, the members below see only packed keys.
  std::unique_ptr<KeyBundles> bundles_;
  KeyStore store_;
  CodeIndex codes_;
  HashIndex hashes_;
  KeyRuns runs_;
  std::size_t batches_until_run_check_ = 0;
  std::vector<GroupId> groups_;
  Scratch<GroupId> run_groups_;
};

}  // namespace jaldi
