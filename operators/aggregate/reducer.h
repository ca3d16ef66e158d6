#pragma once

#include <optional>

#include "operators/aggregate/aggregate_table.h"
#include "operators/expression/evaluator.h"
#include "operators/pipeline/stage.h"
#include "runtime/counters.h"

namespace jaldi {

/// Turns one driver's rows into states, reducing them as far as that pays. It fills a table while keys
/// repeat and memory lasts, and otherwise emits what the table holds. Keys that do not repeat bypass the
/// table for a while: then only runs of equal keys are reduced, which needs no hashing.
class Reducer final : public Operator {
 public:
  /// Hive's test of a table: once it has had `rows` rows, it may have at most this many groups for each.
  struct StatedTest {
    std::size_t rows;
    double groups_per_row;
  };

  struct Options {
    /// With kArguments the input is rows, over which the reducer evaluates the aggregation's inputs.
    Content input = Content::kArguments;
    /// A guess for the first table, which saves growing it.
    std::size_t expected_groups = 0;
    /// How large a table may get before it must show that it reduces.
    std::size_t trusted_groups = SIZE_MAX;
    /// A table is emitted when it gets past either of these.
    std::size_t max_bytes = SIZE_MAX;
    std::size_t max_rows = SIZE_MAX;
    /// Takes the place of the reducer's own judgement.
    std::optional<StatedTest> stated_test;
    /// Whether its states are shuffled, so that a hot key must be reduced even if the others do not repay it.
    bool feeds_shuffle = false;
    /// Told of the rows that bypass the table.
    Counters* counters = nullptr;
  };

  Reducer(const Aggregation& aggregation, const Resources& resources, Options options);

  Demand push(const Batch& input, Emitter& out) override;
  Demand finish(Emitter& out) override;
  /// Instead of finish(): the table with all that was not emitted, if there is any.
  std::unique_ptr<AggregateTable> take_table() { return std::move(table_); }

 private:
  /// What the table made of the latest rows.
  struct Sample {
    std::size_t runs = 0;
    std::size_t new_groups = 0;
  };

  bool add_to_table(const Batch& batch);
  bool passes_stated_test();
  bool passes_own_test(const Batch& batch, std::size_t groups_before);
  [[nodiscard]] bool is_worth_growing(double found) const;
  void begin_bypass();
  Batch reduce_runs(const Batch& batch);
  bool emit_from_table(Emitter& out);

  const Aggregation& aggregation_;
  MemoryBudget& memory_;
  Options options_;
  const std::size_t batch_rows_;
  std::optional<Evaluator> evaluator_;

  std::unique_ptr<AggregateTable> table_;
  std::size_t table_rows_ = 0;
  bool emitting_ = false;
  std::size_t groups_at_next_sample_ = 0;
  Sample sample_;

  std::size_t rows_to_bypass_ = 0;
  std::size_t bypassed_rows_ = 0;
  std::size_t next_bypass_rows_;
  KeyRuns runs_;
  Scratch<GroupId> run_of_row_;
};

}  // namespace jaldi
