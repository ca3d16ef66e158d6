#pragma once

#include "planner/compiler/plan_compiler.h"

namespace jaldi {

/// One input of a join that is being compiled.
struct JoinInput {
  RowStream stream;
  /// Both sides' keys are in one order.
  std::vector<Expr> keys;
  /// What the join's condition and its consumers read.
  ColumnSet payload;
};

/// One of the keys by which a merge join's sides are sorted, with NULL as the smallest value.
struct MergeKey {
  /// A position among the join's keys.
  std::size_t key;
  bool descending = false;
};

/// Makes the stream yield just its payload and its keys, each key as a column.
void compute_keys(JoinInput& side, Compilation& compilation, UniqueNames names = {});

/// The ids of the first `count` keys, which are columns.
ColumnIds key_columns(const JoinInput& side, std::size_t count);

}  // namespace jaldi
