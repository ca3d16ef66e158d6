#pragma once

#include <span>

#include "operators/aggregate/accumulator.h"

namespace jaldi {

/// Cuts a batch into runs of neighbouring rows with equal keys. To stay cheap it may cut between equal keys,
/// such as two entries of a dictionary, but it never joins unequal ones.
class KeyRuns {
 public:
  /// Returns the number of runs, of at least one row.
  std::size_t find(std::span<const Column> keys, std::size_t rows);
  /// Writes the run of each row of that batch, and returns the keys of each run.
  std::vector<Column> number(std::span<const Column> keys, std::size_t rows, GroupId* runs);

 private:
  Scratch<std::uint8_t> starts_;
  Scratch<RowId> first_rows_;
};

}  // namespace jaldi
