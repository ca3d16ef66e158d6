#pragma once

#include "operators/aggregate/groups/group_table.h"
#include "runtime/columns/batch.h"

namespace jaldi {

class EntryNumbers;

/// Stands small integers in for keys of text that come as dictionaries. Keys that share their indices, as the
/// columns of a join's build side do, are one bundle with one number. An entry's text is then hashed only
/// once, and groups are found by integers alone.
class KeyBundles {
 public:
  /// Nothing unless that pays for keys encoded as these are.
  static std::unique_ptr<KeyBundles> for_keys(std::span<const Column> keys);

  /// Of what pack() gives: the bundles' numbers, and then the other keys.
  [[nodiscard]] std::vector<Type> packed_types(std::span<const Column> keys) const;
  /// Keys of any encoding suit it, but for those that were dictionaries over lasting columns at first.
  [[nodiscard]] bool suits(std::span<const Column> keys) const;
  std::vector<Column> pack(std::span<const Column> keys, std::size_t rows);
  /// From flat columns to flat ones, and dictionaries over the lasting columns.
  [[nodiscard]] std::vector<Column> unpack(std::span<const Column> packed) const;
  [[nodiscard]] std::size_t allocated_bytes() const;

 private:
  struct Bundle {
    std::vector<std::size_t> positions;
    /// Set if the keys are over lasting columns, which are then `bases`; else `numbers` is.
    EntryNumbers* shared_numbers = nullptr;
    std::vector<Column> bases;
    std::unique_ptr<GroupTable> numbers;
    /// The keys of each number, as of the last unpack().
    mutable Batch known;
  };

  std::vector<Bundle> bundles_;
  std::vector<std::size_t> other_positions_;
};

}  // namespace jaldi
