#pragma once

#include "operators/scan/split_queue.h"

namespace jaldi {

/// Steps a split's reader over the rows that Bloom filters and page or row indexes rule out. It consults the
/// indexes less often while they rule out nothing. One driver owns it.
class RowSkipper {
 public:
  RowSkipper(const ScanPlan& plan, std::span<const KeyTest> key_tests, Counters& counters);

  /// Moves `reader`, a new one of the split, to the first of its rows.
  void start(const Split& split, SplitReader& reader);
  /// As SplitReader::next_window, for a reader of the split that was started last.
  std::size_t next_window(SplitReader& reader, std::size_t max_rows);

 private:
  /// The values to which a filter confines a column.
  struct Lookup {
    std::size_t column;
    std::vector<Value> values;
  };

  void add_gaps_of_zones(const Split& split);

  const ScanPlan& plan_;
  std::span<const KeyTest> key_tests_;
  Counters& counters_;
  std::vector<Lookup> lookups_;
  /// The files' columns that some test reads alone.
  std::set<std::size_t> tested_columns_;
  std::size_t splits_since_gain_ = 0;

  /// Those that begin last come first. They may overlap.
  std::vector<SplitRows> gaps_;
  std::uint64_t position_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace jaldi
