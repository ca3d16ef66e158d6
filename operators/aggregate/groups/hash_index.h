#pragma once

#include "operators/aggregate/groups/key_store.h"

namespace jaldi {

/// Finds groups by keys of any type, with open addressing. A slot holds only the low half of a hash and a
/// group, so rows are first matched by hash, and then checked against the store a column at a time.
class HashIndex {
 public:
  /// Writes each row's group, and adds the new ones to `store`. Others may have added to it meanwhile.
  void find_or_add(std::span<const Column> keys, std::size_t rows, KeyStore& store, GroupId* groups);
  /// Frees the slots. They are made again from the store when next needed.
  void clear();
  [[nodiscard]] std::size_t allocated_bytes() const { return slots_.size(); }

 private:
  struct Slot {
    std::uint32_t hash;
    /// The group plus one; 0 in an empty slot.
    std::uint32_t entry;
  };

  void make_room(std::size_t groups);
  void catch_up(const KeyStore& store);
  void insert(Slot slot);
  template <typename RowAt>
  std::vector<RowId> probe(std::span<const Column> keys, std::size_t count, RowAt row_at, KeyStore& store,
                           GroupId* groups);

  Buffer slots_;
  std::size_t mask_ = 0;
  std::size_t indexed_groups_ = 0;
  // For each row, its hash in the low half, and in the high half how far past its first slot to look.
  Scratch<std::uint64_t> searches_;
  Scratch<RowId> added_;
  Scratch<RowId> matched_;
};

}  // namespace jaldi
