#pragma once

#include <mutex>

#include "operators/aggregate/groups/group_table.h"

namespace jaldi {

/// Numbers the distinct rows of some lasting columns as dictionaries name them, once for all the tables of a
/// run. It is one of their LastingEntries' memos. Thread-safe.
class EntryNumbers {
 public:
  /// `twins`, here and below, are dictionaries over those columns with the very same indices.
  explicit EntryNumbers(std::span<const Column> twins);
  static std::size_t bytes_for(std::span<const Column> twins);

  /// Writes the number of each row.
  void find(std::span<const Column> twins, GroupId* numbers);
  /// For each of those, an entry that has it.
  [[nodiscard]] Buffer entries_of(std::span<const GroupId> numbers) const;

 private:
  bool look_up(RowIds entries, GroupId* numbers) const;
  void add(std::span<const Column> twins, RowIds entries);

  std::mutex mutex_;
  GroupTable table_;
  /// Each number plus 1, so that 0 stands for none yet.
  Buffer number_of_entry_;
  Buffer entry_of_number_;
};

}  // namespace jaldi
