#pragma once

#include "planner/plan/columns.h"
#include "planner/statistics/estimator.h"

// Each rule gives a plan with the same rows, in a file of its own. optimizer.cpp puts them in order.

namespace jaldi {

struct RuleContext {
  ColumnTable& columns;
  /// The statement's result, which no rule may drop or rename.
  const ColumnIds& outputs;
  Estimator& estimator;
  /// False if only the rules that a plan needs are to run.
  bool optimizes = true;
};

/// Fewer rows are read again more quickly than they are shared.
inline constexpr double kLeastSharedRows = 50'000;

/// Simplifies every expression, as simplify_logic.h describes.
Plan simplify_expressions(const Plan& plan, RuleContext& context);

/// Removes the Shared nodes that are neither required nor worth their cost.
Plan choose_shared_subplans(const Plan& plan, RuleContext& context);

/// Filters each shared subplan by what any of its consumers accepts.
Plan filter_shared_subplans(const Plan& plan, RuleContext& context);

/// Moves each term of a condition as close to the scans as it can go, and turns outer, mark and single joins
/// into simpler ones where the terms above them allow it.
Plan push_filters(const Plan& plan, RuleContext& context);

/// Turns every lateral join into ordinary joins.
Plan decorrelate(const Plan& plan, RuleContext& context);

/// Turns a left join that keeps only its unmatched rows into an anti join.
Plan find_anti_joins(const Plan& plan, RuleContext& context);

/// Makes a LIMIT without ORDER BY keep the groups with the smallest keys, which one reducer of Hive does too.
Plan order_limited_groups(const Plan& plan, RuleContext& context);

/// Turns DISTINCT aggregates into two levels of plain ones.
Plan split_distinct_aggregates(const Plan& plan, RuleContext& context);
/// Finds collect_set's distinct values as DISTINCT does, so that all threads share a hot group's.
Plan split_large_sets(const Plan& plan, RuleContext& context);

/// Drops the columns, assignments and measures that nothing reads.
Plan prune_columns(const Plan& plan, RuleContext& context);

/// Gives each scan of a partitioned table the partitions that its filter can accept.
Plan prune_partitions(const Plan& plan, RuleContext& context);

/// Lets one pass over the tables serve several aggregates that differ in their filters.
Plan fuse_aggregates(const Plan& plan, RuleContext& context);

/// Lets one scan of a large table of text, JSON or Avro serve the branches of a union, or several aggregates.
Plan share_scans(const Plan& plan, RuleContext& context);

/// Reads the other columns of a wide table only for the rows whose sort keys come within a LIMIT.
Plan find_top_keys_first(const Plan& plan, RuleContext& context);

/// Reorders each tree of joins by estimated cost.
Plan order_joins(const Plan& plan, RuleContext& context);

/// Computes grouping sets from the groups of all their keys, instead of from the rows.
Plan aggregate_before_expanding(const Plan& plan, RuleContext& context);

/// Computes each grouping set from the next finer one.
Plan cascade_grouping_sets(const Plan& plan, RuleContext& context);

/// Decides the CASEs of conditional measures once for each group, instead of for each row.
Plan aggregate_before_branching(const Plan& plan, RuleContext& context);

/// Aggregates one input of a join before the join, where that leaves far fewer rows to join.
Plan aggregate_eagerly(const Plan& plan, RuleContext& context);

}  // namespace jaldi
