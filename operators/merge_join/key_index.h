#pragma once

#include "operators/merge_join/keyed_rows.h"

namespace jaldi {

/// Finds keys among the sorted rows of a page of a merge join's build side.
class KeyIndex {
 public:
  static constexpr RowId kNone = ~RowId{0};

  /// `build` has keyed rows, and must stay as it is while the index is used.
  void reset(const KeyedRows& build);

  /// Writes, for each of the probe's positions from `begin` to `end`, the first position with its key or
  /// kNone. Those keys lie between the build's first and last.
  void find(const KeyedRows& probe, RowId begin, RowId end, RowId* firsts) const;

  [[nodiscard]] bool has_unique_keys() const { return run_ends_.empty(); }
  /// Just past the last position that has the key of this one.
  [[nodiscard]] RowId run_end(RowId position) const {
    return has_unique_keys() ? position + 1 : run_ends_[position];
  }

 private:
  void find_runs();

  const KeyedRows* build_ = nullptr;
  std::vector<RowId> run_ends_;
};

}  // namespace jaldi
