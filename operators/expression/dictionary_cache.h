#pragma once

#include "operators/expression/computation.h"

namespace jaldi {

/// Keeps what was computed from a dictionary's entries for as long as batches share that dictionary.
class DictionaryCache {
 public:
  /// Larger bases, such as a join's build side, would cost each driver too much memory.
  static constexpr std::size_t kMaxEntries = 1 << 18;

  /// What `compute(Frame&)` gives for the entries of `column`, of which `rows` rows are wanted now;
  /// or null if those rows should be computed one by one.
  template <typename Compute>
  const Column* find(const Column& column, std::size_t rows, Compute compute) {
    if (column.encoding() != Encoding::kDictionary || column.base().size() > kMaxEntries) return nullptr;
    if (!column.base().is_same(entries_)) *this = DictionaryCache(column.base());
    rows_seen_ += rows;
    // Waiting until the rows have cost as much as the entries would keeps the total within twice the best.
    if (!tried_ && rows_seen_ >= entries_.size()) {
      tried_ = true;
      try {
        Frame frame(entries_);
        result_ = compute(frame);
      } catch (const Error&) {
        // Perhaps no row uses the entry that failed. If one does, it fails again there.
        return nullptr;
      }
    }
    return result_ ? &result_ : nullptr;
  }

  DictionaryCache() = default;

 private:
  explicit DictionaryCache(Column entries) : entries_(std::move(entries)) {}

  Column entries_;
  Column result_;
  std::size_t rows_seen_ = 0;
  bool tried_ = false;
};

}  // namespace jaldi
