#include "planner/catalog/partition_search.h"

#include "operators/expression/evaluator.h"
#include "planner/catalog/partitions.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {

std::vector<Partition> find_partitions(Catalog& catalog, const Table& table, const Expr& condition) {
  return select_partitions(table, typed_partitions(table, catalog.partitions(table)), condition);
}

std::vector<Partition> select_partitions(const Table& table, std::span<const Partition> partitions,
                                         const Expr& condition) {
  if (partitions.empty()) return {};
  Batch values{.rows = partitions.size()};
  for (const Field& field : table.partition_columns) {
    ColumnBuilder builder(field.type, partitions.size());
    for (const Partition& partition : partitions)
      builder.append_value(partition.values[values.columns.size()]);
    values.columns.push_back(builder.build());
  }
  Predicate accepts(condition);
  std::vector<Partition> kept;
  for (const RowId row : accepts.select(values)) kept.push_back(partitions[row]);
  return kept;
}

}  // namespace jaldi
