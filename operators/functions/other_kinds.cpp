#include "operators/explode/table_functions.h"
#include "operators/functions/function_registry.h"

namespace jaldi {
namespace {

using enum FunctionKind;

struct Description {
  FunctionKind kind;
  /// It starts with the function's name and a parenthesis.
  std::string_view help;
};

constexpr Description kDescriptions[] = {
    {kAggregate, "any_value(x): one of the group's values."},
    {kAggregate, "avg(x): the mean."},
    {kAggregate, "collect_list(x): an array of the values that are not NULL."},
    {kAggregate, "collect_set(x): an array of the distinct values that are not NULL."},
    {kAggregate,
     "count(*), count([DISTINCT] x, ...): the number of rows, or of those in which no x is NULL."},
    {kAggregate, "grouping(key, ...): a bit for each key, which is 1 if the row's grouping set lacks it."},
    {kAggregate, "max(x): the largest value."},
    {kAggregate, "min(x): the smallest value."},
    {kAggregate, "stddev_pop(x): the standard deviation of a population."},
    {kAggregate, "stddev_samp(x): the standard deviation of a sample."},
    {kAggregate, "sum(x): the sum."},
    {kAggregate, "var_pop(x): the variance of a population."},
    {kAggregate, "var_samp(x): the variance of a sample."},
    {kWindow, "cume_dist(): the share of the partition's rows that come no later than this one."},
    {kWindow, "dense_rank(): this row's place among the partition's distinct keys, from 1."},
    {kWindow, "first_value(x[, ignore_nulls]): x in the frame's first row."},
    {kWindow, "lag(x[, n[, default]]): x in the row n before this one."},
    {kWindow, "last_value(x[, ignore_nulls]): x in the frame's last row."},
    {kWindow, "lead(x[, n[, default]]): x in the row n after this one."},
    {kWindow, "ntile(n): which of n even parts of the partition holds this row, from 1."},
    {kWindow, "percent_rank(): the rank, scaled to lie between 0 and 1."},
    {kWindow, "rank(): one more than the number of rows with an earlier key."},
    {kWindow, "row_number(): this row's place in its partition, from 1."},
};

}  // namespace

void describe_other_kinds(FunctionRegistry& registry) {
  for (const auto& [kind, help] : kDescriptions)
    registry.describe(help.substr(0, help.find('(')), kind, help);
  describe_table_functions(registry);
  registry.add_alias("std", "stddev_pop");
  registry.add_alias("stddev", "stddev_pop");
  registry.add_alias("variance", "var_pop");
}

}  // namespace jaldi
