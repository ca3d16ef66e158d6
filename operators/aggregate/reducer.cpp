#include "operators/aggregate/reducer.h"

#include <utility>

namespace jaldi {
namespace {

constexpr std::size_t kSampleRuns = 2000;
// Each trial that fails doubles this, so trials cost a shrinking share of the time.
constexpr std::size_t kFirstBypassRows = 1 << 19;
// Tables that are cheap enough to fill in the hope of repeats: by their bytes, or by their direct index.
constexpr double kCheapBytes = 32 << 20;
constexpr double kCheapKeySpace = 16 << 20;
constexpr double kLongestCycle = 1 << 20;
// A key with less of the rows than this cannot overload a task.
constexpr double kHotShare = 0.04;

}  // namespace

Reducer::Reducer(const Aggregation& aggregation, const Resources& resources, Options options)
    : aggregation_(aggregation),
      memory_(*resources.memory),
      options_(options),
      batch_rows_(resources.batch_rows()),
      next_bypass_rows_(kFirstBypassRows) {
  if (options.input == Content::kArguments) evaluator_.emplace(aggregation.inputs());
}

Demand Reducer::push(const Batch& input, Emitter& out) {
  if (!emitting_) {
    const Batch batch = evaluator_ ? Batch{evaluator_->evaluate(input), input.rows} : input;
    if (rows_to_bypass_ > 0) {
      rows_to_bypass_ -= std::min(rows_to_bypass_, batch.rows);
      bypassed_rows_ += batch.rows;
      out.emit(reduce_runs(batch));
      return Demand::kMore;
    }
    if (add_to_table(batch)) return Demand::kMore;
  }
  emitting_ = emit_from_table(out);
  return emitting_ ? Demand::kAgain : Demand::kMore;
}

Demand Reducer::finish(Emitter& out) {
  if (options_.counters && bypassed_rows_ > 0)
    options_.counters->add("ROWS_BYPASSED", std::exchange(bypassed_rows_, 0));
  return table_ && emit_from_table(out) ? Demand::kAgain : Demand::kEnough;
}

/// Returns whether the table may stay.
bool Reducer::add_to_table(const Batch& batch) {
  if (!table_) {
    table_ =
        std::make_unique<AggregateTable>(aggregation_, memory_, std::exchange(options_.expected_groups, 0));
    table_rows_ = 0;
    groups_at_next_sample_ = options_.trusted_groups;
    sample_ = {};
  }
  const std::size_t groups_before = table_->size();
  table_->add(batch, options_.input);
  table_rows_ += batch.rows;
  const bool is_full = !table_->try_reserve() || table_->reserved_bytes() > options_.max_bytes ||
                       table_rows_ > options_.max_rows;
  return (options_.stated_test ? passes_stated_test() : passes_own_test(batch, groups_before)) && !is_full;
}

bool Reducer::passes_stated_test() {
  const auto [rows, groups_per_row] = *options_.stated_test;
  if (table_rows_ < rows ||
      static_cast<double>(table_->size()) <= groups_per_row * static_cast<double>(table_rows_))
    return true;
  begin_bypass();
  return false;
}

bool Reducer::passes_own_test(const Batch& batch, std::size_t groups_before) {
  if (groups_before < groups_at_next_sample_) return true;
  sample_.runs += runs_.find(aggregation_.keys_of(batch), batch.rows);
  sample_.new_groups += table_->size() - groups_before;
  if (sample_.runs < kSampleRuns) return true;

  const double found = 1 - static_cast<double>(sample_.new_groups) / static_cast<double>(sample_.runs);
  if (!is_worth_growing(found)) {
    // A series of small tables still reduces a hot key.
    if (!options_.feeds_shuffle || found < kHotShare) begin_bypass();
    return false;
  }
  groups_at_next_sample_ = 2 * table_->size();
  sample_ = {};
  return true;
}

void Reducer::begin_bypass() {
  rows_to_bypass_ = next_bypass_rows_;
  next_bypass_rows_ *= 2;
}

/// If keys come at random, the share of runs that find their group is the share of all groups that the table
/// already has. So even a few repeats tell how large it will get.
bool Reducer::is_worth_growing(double found) const {
  const auto groups = static_cast<double>(table_->size());
  const auto bytes = static_cast<double>(table_->reserved_bytes());
  const double key_space = table_->key_space();
  // Snapshots name every key once before any repeats, so the first table is given longer to show it.
  const bool may_cycle = next_bypass_rows_ == kFirstBypassRows && groups <= kLongestCycle;
  return found >= 0.5 || bytes <= found * kCheapBytes ||
         (key_space <= kCheapKeySpace && (may_cycle || groups <= found * 2 * key_space));
}

Batch Reducer::reduce_runs(const Batch& batch) {
  const std::span<const Column> keys = aggregation_.keys_of(batch);
  const std::size_t run_count = runs_.find(keys, batch.rows);
  if (run_count == batch.rows && options_.input == Content::kStates) return batch;
  GroupId* run_of_row = run_of_row_.get(batch.rows);
  std::vector<Column> run_keys = runs_.number(keys, batch.rows, run_of_row);
  Accumulators accumulators(aggregation_);
  accumulators.add({batch.rows, run_of_row, run_count}, batch, options_.input);
  return accumulators.read(std::move(run_keys), {0, run_count}, Content::kStates);
}

/// Returns whether more is left.
bool Reducer::emit_from_table(Emitter& out) {
  out.emit(table_->read(batch_rows_, Content::kStates));
  if (!table_->has_unread()) table_.reset();
  return table_ != nullptr;
}

}  // namespace jaldi
