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
