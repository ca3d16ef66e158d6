#pragma once

#include <memory>
#include <span>
#include <vector>

#include "operators/aggregate/accumulator.h"

namespace jaldi {

/// The keys of groups, column by column. It owns their bytes.
class KeyStore {
 public:
  class KeyColumn;

  explicit KeyStore(std::span<const Type> types);
  KeyStore& operator=(KeyStore&& other) noexcept;
  ~KeyStore();

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Adds a group for each of `rows`. Keys are in any encoding but not narrow, here and below.
  void append(std::span<const Column> keys, RowIds rows);
  /// Those of `rows` whose keys are not the keys of `groups[row]`, ascending.
  [[nodiscard]] std::vector<RowId> mismatches(std::span<const Column> keys, RowIds rows,
                                              const GroupId* groups) const;
  /// Flat columns.
  [[nodiscard]] std::vector<Column> keys(GroupRange range) const;
  [[nodiscard]] std::size_t allocated_bytes() const;

  /// Calls `visit(keys, range)` for all groups from `first` on, a few at a time.
  template <typename Visit>
  void for_each_chunk(std::size_t first, Visit visit) const {
    constexpr std::size_t kChunkRows = 2048;
    for (; first < size_; first += kChunkRows) {
      const GroupRange range{first, std::min(kChunkRows, size_ - first)};
      visit(keys(range), range);
    }
  }

 private:
  std::vector<std::unique_ptr<KeyColumn>> columns_;
  std::size_t size_ = 0;
};

}  // namespace jaldi
