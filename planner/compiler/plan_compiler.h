#pragma once

#include "planner/compiler/dag_builder.h"
#include "planner/compiler/join_wishes.h"
#include "planner/compiler/key_filters.h"
#include "planner/statistics/estimator.h"
#include "runtime/resources.h"

namespace jaldi {

/// What compiling one statement shares.
struct Compilation {
  ColumnTable& columns;
  Estimator& estimator;
  const Resources& resources;
  DagBuilder builder{columns};
  KeyFilters key_filters{estimator, resources.settings};
  HintLedger hints;
  /// These two are explained in stream_buckets.h.
  bool may_stop_early = false;
  bool trusts_buckets = false;
  /// What yields the rows of each Shared label, once that is compiled.
  std::map<ColumnId, RowStream> shared;

  /// The task count of a vertex that reads a shuffle; 0 leaves it to the engine.
  [[nodiscard]] std::uint32_t shuffle_tasks() const;
};

// Each of these adds the plan's vertices, and returns a stream that yields at least the columns in `needed`.

RowStream compile_plan(const Plan& plan, const ColumnSet& needed, Compilation& compilation);
/// `plan` is a Scan, or a Filter over one.
RowStream compile_scan(const Plan& plan, const ColumnSet& needed, Compilation& compilation);
RowStream compile_join(const Plan& plan, const ColumnSet& needed, Compilation& compilation);
RowStream compile_window(const Plan& plan, const ColumnSet& needed, Compilation& compilation);
RowStream compile_aggregate(const Plan& plan, Compilation& compilation);
RowStream compile_distribute(const Plan& plan, const ColumnSet& needed, Compilation& compilation);
RowStream compile_script(const Plan& plan, Compilation& compilation);

/// For rows that go to the client, who would get the tasks' batches mixed: a last SORT BY sorts all in one
/// task.
Plan with_one_sorted_task(const Plan& plan);

/// Adds a Sort step.
void sort_stream(RowStream& stream, const std::vector<plan::SortKey>& keys,
                 std::optional<std::uint64_t> limit, Compilation& compilation);
/// Ends the stream, whose columns are the target's, in a Write step.
void write_stream(RowStream stream, const InsertTarget& target, Compilation& compilation);

}  // namespace jaldi
