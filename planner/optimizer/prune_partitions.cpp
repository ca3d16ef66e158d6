#include "operators/expression/logic.h"
#include "operators/write/partition_path.h"
#include "planner/optimizer/predicates.h"
#include "planner/optimizer/rules.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

// A STRING column reads the default partition as its name, but Hive prunes as if it were NULL.
Expr with_default_partition_as_null(const Expr& condition) {
  if (condition.kind() != Expr::Kind::kCall) return condition;
  std::vector<Expr> arguments = condition.arguments();
  const bool is_null = condition.is_call(calls::kIsNull);
  if ((is_null || condition.is_call(calls::kIsNotNull)) && arguments[0].is_column() &&
      arguments[0].type().is_text()) {
    return make_call(is_null ? calls::kEqual : calls::kNotEqual,
                     {arguments[0], Expr::string(std::string(kDefaultPartition))});
  }
  for (Expr& argument : arguments) argument = with_default_partition_as_null(argument);
  return condition.with_arguments(std::move(arguments));
}

// What `condition` demands of the partition columns, over their positions.
Expr partition_condition(const plan::Scan& scan, const Expr& condition) {
  ColumnMap positions;
  ColumnSet partition_columns;
  for (const plan::Scan::Column& column : scan.columns) {
    const std::size_t stored = scan.table->columns.size();
    if (column.position < stored || column.position >= stored + scan.table->partition_columns.size())
      continue;
    positions[column.id] = static_cast<ColumnId>(column.position - stored);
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
  return with_default_partition_as_null(rename_columns(make_and(std::move(terms)), positions));
}

Plan with_partitions(plan::Scan scan, const Expr& condition) {
  scan.partitions = std::make_shared<const std::vector<Partition>>(
      scan.list_partitions(partition_condition(scan, condition)));
  return Plan(std::move(scan));
}

Plan prune(const Plan& plan, const Expr& condition) {
  const auto* scan = plan.as<plan::Scan>();
  if (scan && scan->list_partitions) return with_partitions(*scan, condition);
  const auto* filter = plan.as<plan::Filter>();
  const Expr known = filter ? make_and({condition, filter->condition}) : Expr::boolean(true);
  return map_inputs(plan, [&](const Plan& input) { return prune(input, known); });
}

}  // namespace

Plan prune_partitions(const Plan& plan, RuleContext& /*context*/) { return prune(plan, Expr::boolean(true)); }

}  // namespace jaldi
