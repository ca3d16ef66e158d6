#include "operators/expression/evaluator.h"
#include "operators/expression/logic.h"
#include "planner/optimizer/predicates.h"
#include "planner/optimizer/rules.h"
#include "planner/plan/rewrite.h"
#include "runtime/columns/column_builder.h"

namespace jaldi {
namespace {

// What `condition` demands of the partition columns, over their positions.
Expr partition_condition(const plan::Scan& scan, const Expr& condition) {
  ColumnMap positions;
  ColumnSet partition_columns;
  for (const plan::Scan::Column& column : scan.columns) {
    if (column.position < scan.table->columns.size()) continue;
    positions[column.id] = static_cast<ColumnId>(column.position - scan.table->columns.size());
    partition_columns.insert(column.id);
  }
  std::vector<Expr> terms;
  for (const Expr& term : split_and(condition)) {
    if (term.is_deterministic() && names_only(term, partition_columns)) {
      terms.push_back(term);
    } else if (auto implied = implied_condition(term, partition_columns)) {
      terms.push_back(std::move(*implied));
    }
  }
  return rename_columns(make_and(std::move(terms)), positions);
}

Plan with_partitions(plan::Scan scan, const Expr& condition) {
  std::vector<Partition> all = scan.list_partitions();
  Batch values{.rows = all.size()};
  for (const Field& field : scan.table->partition_columns) {
    ColumnBuilder builder(field.type, all.size());
    for (const Partition& partition : all) builder.append_value(partition.values[values.columns.size()]);
    values.columns.push_back(builder.build());
  }
  std::vector<Partition> kept;
  if (!all.empty()) {
    Predicate accepts(partition_condition(scan, condition));
    for (const RowId row : accepts.select(values)) kept.push_back(std::move(all[row]));
  }
  scan.partitions = std::make_shared<const std::vector<Partition>>(std::move(kept));
  return Plan(std::move(scan));
}

Plan prune(const Plan& plan, const Expr& condition) {
  const auto* scan = plan.as<plan::Scan>();
  if (scan && !scan->table->partition_columns.empty()) return with_partitions(*scan, condition);
  const auto* filter = plan.as<plan::Filter>();
  const Expr known = filter ? make_and({condition, filter->condition}) : Expr::boolean(true);
  return map_inputs(plan, [&](const Plan& input) { return prune(input, known); });
}

}  // namespace

Plan prune_partitions(const Plan& plan, RuleContext& /*context*/) { return prune(plan, Expr::boolean(true)); }

}  // namespace jaldi
