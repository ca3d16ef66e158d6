#include "operators/scan/window_filter.h"

#include <algorithm>
#include <chrono>
#include <numeric>

#include "runtime/columns/tabulate.h"

namespace jaldi {
namespace {

using Clock = std::chrono::steady_clock;

/// A test's cost can be compared only where it runs first. Each does so this often at the start, and after
/// that one in turn, every so many windows.
constexpr std::size_t kEarlyTrials = 4;
constexpr std::size_t kWindowsBetweenTrials = 64;
constexpr double kRememberedRows = 1 << 17;

}  // namespace

double WindowFilter::RankedTest::nanos_per_removed_row() const {
  return (nanos_per_row + 1e-3) * (tested + 2) / (tested - passed + 1);
}

/// Slow windows count for little: they come of inflating a page, which any order does, or of losing the core.
void WindowFilter::RankedTest::note_time(double nanos, std::size_t rows) {
  const double now = nanos / static_cast<double>(rows);
  const bool is_far_lower = nanos_per_row == 0 || now < nanos_per_row / 2;
  nanos_per_row = is_far_lower ? now : 0.75 * nanos_per_row + 0.25 * std::min(now, 1.5 * nanos_per_row);
}

void WindowFilter::RankedTest::note_rows(std::size_t tested_now, std::size_t passed_now) {
  const double kept = tested > kRememberedRows ? 0.5 : 1;
  tested = tested * kept + static_cast<double>(tested_now);
  passed = passed * kept + static_cast<double>(passed_now);
}

WindowFilter::WindowFilter(const ScanPlan& plan, std::span<const KeyTest> key_tests)
    : plan_(plan), values_{.columns = std::vector<Column>(plan.columns.size())}, uses_(plan.columns.size()) {
  for (const ScanPlan::Filter& filter : plan.filters) tests_.push_back({make_row_test(filter)});
  for (const KeyTest& test : key_tests) {
    if (!plan.is_partition_column(test.column)) tests_.push_back({make_row_test(test)});
  }
  for (const std::size_t column : plan.outputs) ++uses_[column];
}

Batch WindowFilter::read(SplitReader& reader, const Split& split, std::size_t rows) {
  reader_ = &reader;
  split_ = &split;
  if (all_rows_.size() < rows) {
    all_rows_.resize(rows);
    std::iota(all_rows_.begin(), all_rows_.end(), 0);
  }
  survivors_ = RowIds(all_rows_).first(rows);
  choose_order();
  run_tests();

  Batch output{.rows = survivors_.size()};
  had_survivors_ = output.rows > 0;
  if (had_survivors_) {
    output.columns.reserve(plan_.outputs.size());
    for (const std::size_t column : plan_.outputs) {
      load(column);
      output.columns.push_back(values_.columns[column]);
    }
  }
  for (const std::size_t column : loaded_) values_.columns[column] = {};
  loaded_.clear();
  return output;
}

void WindowFilter::choose_order() {
  order_.clear();
  for (RankedTest& test : tests_) {
    if (test.test->takes_part()) order_.push_back(&test);
  }
  if (order_.size() < 2) return;
  std::ranges::sort(order_, {}, &RankedTest::nanos_per_removed_row);
  // Where nothing survives, a trial could inflate pages that are not needed at all.
  const bool is_due = trials_ < kEarlyTrials * tests_.size() || ++windows_ % kWindowsBetweenTrials == 0;
  if (!is_due || !had_survivors_) return;
  const auto tried = std::ranges::find(order_, &tests_[trials_++ % tests_.size()]);
  if (tried != order_.end()) std::rotate(order_.begin(), tried, tried + 1);
}

void WindowFilter::run_tests() {
  for (const RankedTest* ranked : order_) {
    for (const std::size_t column : ranked->test->columns()) ++uses_[column];
  }
  for (RankedTest* ranked : order_) {
    const auto columns = ranked->test->columns();
    for (const std::size_t column : columns) --uses_[column];
    if (survivors_.empty()) continue;
    const bool is_timed = ranked == order_.front() && order_.size() > 1;
    const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point();
    for (const std::size_t column : columns) load(column);
    values_.rows = survivors_.size();
    const RowIds passed = ranked->test->select(values_);
    if (is_timed)
      ranked->note_time(std::chrono::duration<double, std::nano>(Clock::now() - start).count(), values_.rows);
    ranked->note_rows(values_.rows, passed.size());
    keep_only(passed);
  }
}

void WindowFilter::load(std::size_t column) {
  Column& slot = values_.columns[column];
  if (slot) return;
  slot = read_column(column);
  loaded_.push_back(column);
}

Column WindowFilter::read_column(std::size_t column) const {
  const std::size_t rows = survivors_.size();
  if (column < plan_.file_schema.size()) return reader_->read(column, survivors_);
  if (plan_.is_partition_column(column)) return plan_.partition_column(*split_->location, column, rows);
  if (column == plan_.first_virtual_column) {
    const std::string scheme = split_->path.starts_with('/') ? "file:" : "";
    return Column::constant(TypeKind::kString, Value::string(scheme + split_->path), rows);
  }
  return tabulate_column<std::int64_t>(TypeKind::kBigInt, rows, {},
                                       [&](std::size_t row) { return reader_->offset_of(survivors_[row]); });
}

void WindowFilter::keep_only(RowIds passed) {
  if (passed.size() == survivors_.size()) return;
  for (const std::size_t column : loaded_) {
    Column& slot = values_.columns[column];
    slot = uses_[column] > 0 && !passed.empty() ? take(slot, passed) : Column();
  }
  if (survivors_.data() == all_rows_.data()) {
    survivors_ = passed;  // It stays valid, since a test runs once a window.
    return;
  }
  RowId* rows = surviving_rows_.get(all_rows_.size());
  const RowId* before = survivors_.data();
  for (std::size_t i = 0; i < passed.size(); ++i) rows[i] = before[passed[i]];
  survivors_ = {rows, passed.size()};
}

}  // namespace jaldi
