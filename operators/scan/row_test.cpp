#include "operators/scan/row_test.h"

#include "operators/expression/bitmap_lookup.h"
#include "operators/expression/evaluator.h"

namespace jaldi {
namespace {

class ConditionTest final : public RowTest {
 public:
  explicit ConditionTest(const ScanPlan::Filter& filter)
      : columns_(filter.columns), predicate_(filter.condition) {}

  [[nodiscard]] std::span<const std::size_t> columns() const override { return columns_; }
  RowIds select(const Batch& input) override { return predicate_.select(input); }

 private:
  std::span<const std::size_t> columns_;
  Predicate predicate_;
};

/// Rests when it removes too little. It then tries again, since keys often come in clusters.
class KeySetTest final : public RowTest {
 public:
  explicit KeySetTest(const KeyTest& test) : test_(test) {}

  [[nodiscard]] std::span<const std::size_t> columns() const override { return {&test_.column, 1}; }

  bool takes_part() override {
    if (windows_to_rest_ == 0) return true;
    --windows_to_rest_;
    return false;
  }

  RowIds select(const Batch& input) override {
    const Column& column = input.columns[test_.column];
    RowId* out = selected_.get(input.rows);
    const std::size_t count = knows_entries_of(column) ? select_by_entry(column, entry_passes_, out)
                                                       : test_.keys->select(column, out);
    judge(input.rows, count);
    return {out, count};
  }

 private:
  static constexpr std::size_t kTrialRows = 8192;
  static constexpr std::size_t kRestingWindows = 128;
  static constexpr double kMostPassingExact = 0.75;
  static constexpr double kMostPassingHashed = 0.5;

  /// Tests a dictionary's entries, once as many rows have used it as it has entries.
  bool knows_entries_of(const Column& column) {
    if (column.encoding() != Encoding::kDictionary) return false;
    if (!column.base().is_same(base_)) {
      base_ = column.base();
      rows_of_base_ = 0;
      entry_passes_ = {};
    }
    rows_of_base_ += column.size();
    if (!entry_passes_ && rows_of_base_ >= base_.size()) {
      std::vector<RowId> passing(base_.size());
      passing.resize(test_.keys->select(base_, passing.data()));
      entry_passes_ = mark_numbers(passing, base_.size());
    }
    return static_cast<bool>(entry_passes_);
  }

  void judge(std::size_t tested, std::size_t passed) {
    tested_ += tested;
    passed_ += passed;
    if (tested_ < kTrialRows) return;
    const double most_passing = test_.keys->is_exact() ? kMostPassingExact : kMostPassingHashed;
    if (static_cast<double>(passed_) > static_cast<double>(tested_) * most_passing)
      windows_to_rest_ = kRestingWindows;
    tested_ = passed_ = 0;
  }

  KeyTest test_;
  Scratch<RowId> selected_;
  Column base_;
  std::size_t rows_of_base_ = 0;
  Buffer entry_passes_;
  std::size_t tested_ = 0;
  std::size_t passed_ = 0;
  std::size_t windows_to_rest_ = 0;
};

}  // namespace

std::unique_ptr<RowTest> make_row_test(const ScanPlan::Filter& filter) {
  return std::make_unique<ConditionTest>(filter);
}

std::unique_ptr<RowTest> make_row_test(const KeyTest& test) { return std::make_unique<KeySetTest>(test); }

}  // namespace jaldi
