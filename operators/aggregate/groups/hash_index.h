#pragma once

#include "operators/aggregate/groups/key_store.h"

namespace jaldi {

/// Finds groups by keys of any type, with open addressing. A slot holds only 31 bits of a hash and a
/// group, so rows are first matched by hash, and then checked against the store a column at a time.
class HashIndex {
 public:
  /// Once it is used at all, it has room for `expected_groups`.
  explicit HashIndex(std::size_t expected_groups) : expected_groups_(expected_groups) {}

  /// Writes each row's group, and adds the new ones to `store`. Others may have added to it meanwhile.
  void find_or_add(std::span<const Column> keys, std::size_t rows, KeyStore& store, GroupId* groups);
  /// Frees the slots. They are made again from the store when next needed.
  void clear();
  [[nodiscard]] std::size_t allocated_bytes() const { return buckets_.size(); }

 private:
  void make_room(std::size_t groups);
  void catch_up(const KeyStore& store);
  std::uint32_t* tags_of(std::span<const Column> keys, std::size_t rows);
  std::vector<RowId> probe(std::span<const Column> keys, std::size_t rows, KeyStore& store, GroupId* groups);
  std::vector<RowId> probe_further(std::span<const Column> keys, RowIds rows, KeyStore& store,
                                   GroupId* groups);

  std::size_t expected_groups_;
  Buffer buckets_;
  std::size_t indexed_groups_ = 0;
  Scratch<std::uint64_t> hashes_;
  Scratch<std::uint32_t> tags_;
  Scratch<RowId> added_;
  Scratch<RowId> matched_;
};

}  // namespace jaldi
