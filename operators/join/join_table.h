#pragma once

#include <deque>

#include "operators/join/key_table.h"
#include "operators/join/match_flags.h"

namespace jaldi {

/// A whole build side, or one block of a spilled one, in memory.
class JoinTable {
 public:
  /// Only plans the table; see KeyTable.
  JoinTable(const JoinSpec& spec, BuildRows rows, std::size_t bitmap_bytes);

  [[nodiscard]] std::size_t building_bytes() const;
  [[nodiscard]] std::size_t bytes() const;
  void add_jobs(JobSequence& jobs);
  std::size_t make_columns_last(const std::shared_ptr<MemoryBudget>& budget) {
    return key_tables_[0].make_columns_last(budget);
  }

  /// The first has all rows by all keys. A null-aware join has two more, both by the strict keys: of the
  /// rows whose last key is NULL, and of all rows.
  [[nodiscard]] const std::deque<KeyTable>& key_tables() const { return key_tables_; }
  [[nodiscard]] std::size_t rows() const { return key_tables_[0].rows(); }
  /// Only if the join tracks build rows.
  [[nodiscard]] MatchFlags& matched() { return *matched_; }

  /// Emits those of the next `rows` build rows that are due once all probe rows have passed. Several threads
  /// may call it at once. False if none were left.
  bool emit_build_rows(std::size_t rows, Emitter& out);

 private:
  [[nodiscard]] std::size_t flag_bytes() const;

  const JoinSpec& spec_;
  std::deque<KeyTable> key_tables_;
  std::optional<MatchFlags> matched_;
  std::atomic<std::size_t> next_build_row_ = 0;
};

}  // namespace jaldi
