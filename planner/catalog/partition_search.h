#pragma once

#include "operators/expression/expr.h"
#include "planner/catalog/catalog.h"
#include "runtime/columns/batch.h"

// A `condition` here is deterministic, and its columns are positions among the table's partition columns.

namespace jaldi {

std::vector<Partition> find_partitions(Catalog& catalog, const Table& table, const Expr& condition);

/// A row of values for each partition.
Batch partition_batch(const Table& table, std::span<const Partition> partitions);

std::vector<Partition> select_partitions(const Table& table, std::span<const Partition> partitions,
                                         const Expr& condition);

}  // namespace jaldi
