#pragma once

#include <memory>
#include <vector>

#include "operators/scan/row_test.h"
#include "operators/scan/split_queue.h"

namespace jaldi {

/// Reads windows of rows, each column only for the rows that have passed the tests so far. It learns which
/// tests remove rows most cheaply, and runs those first. One driver owns it.
class WindowFilter {
 public:
  WindowFilter(const ScanPlan& plan, std::span<const KeyTest> key_tests);

  /// The scan's output for the reader's current window, which has `rows` rows.
  Batch read(SplitReader& reader, const Split& split, std::size_t rows);

 private:
  struct RankedTest {
    std::unique_ptr<RowTest> test;
    /// Decoding included, when it runs first; 0 until it has.
    double nanos_per_row = 0;
    /// Of the rows that reached it lately.
    double tested = 0;
    double passed = 0;

    [[nodiscard]] double nanos_per_removed_row() const;
    void note_time(double nanos, std::size_t rows);
    void note_rows(std::size_t tested_now, std::size_t passed_now);
  };

  void choose_order();
  void run_tests();
  void load(std::size_t column);
  [[nodiscard]] Column read_column(std::size_t column) const;
  void keep_only(RowIds passed);

  const ScanPlan& plan_;
  std::vector<RankedTest> tests_;
  std::size_t windows_ = 0;
  std::size_t trials_ = 0;
  bool had_survivors_ = false;

  // The current window.
  SplitReader* reader_ = nullptr;
  const Split* split_ = nullptr;
  std::vector<RankedTest*> order_;
  RowIds survivors_;
  /// A slot for each of the plan's columns. Those in `loaded_` hold the survivors' values.
  Batch values_;
  std::vector<std::size_t> loaded_;
  /// How many tests to come, and outputs, need each column.
  std::vector<std::uint32_t> uses_;

  std::vector<RowId> all_rows_;
  Scratch<RowId> surviving_rows_;
};

}  // namespace jaldi
