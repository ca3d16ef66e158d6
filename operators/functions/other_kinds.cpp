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
    {kAggregate,
     "approx_distinct(x): the number of distinct values; past 512, an estimate with a standard error of "
     "1.6%."},
    {kAggregate,
     "context_ngrams(words, context, k[, precision]): the k most frequent ways to fill the NULLs of an array "
     "of words."},
    {kAggregate, "corr(y, x): Pearson's coefficient of correlation."},
    {kAggregate, "covar_pop(y, x): the covariance of a population."},
    {kAggregate, "covar_samp(y, x): the covariance of a sample."},
    {kAggregate,
     "histogram_numeric(x, n): up to n bins of uneven width, each with its centre x and its count y."},
    {kAggregate,
     "ngrams(words, n, k[, precision]): the k most frequent runs of n words, in an array or an array of "
     "arrays. Counts are estimates past 2,000 runs, or twice k times the precision."},
    {kAggregate,
     "percentile(x, p): the exact percentile for a fraction p or an array of them, between neighbours if "
     "need be."},
    {kAggregate,
     "percentile_approx(x, p[, bins]): the percentile by a histogram, of 10,000 bins by default."},
    {kAggregate, "percentile_cont(p) WITHIN GROUP (ORDER BY x), percentile_cont(x, p): as percentile."},
    {kAggregate,
     "percentile_disc(p) WITHIN GROUP (ORDER BY x), percentile_disc(x, p): as percentile, but the later of "
     "two neighbours."},
    {kAggregate, "regr_avgx(y, x): the mean of x over the pairs without a NULL."},
    {kAggregate, "regr_avgy(y, x): the mean of y over the pairs without a NULL."},
    {kAggregate, "regr_count(y, x): the number of pairs without a NULL."},
    {kAggregate, "regr_intercept(y, x): y of the least-squares line where x is 0."},
    {kAggregate, "regr_r2(y, x): the share of y's variance that the least-squares line explains."},
    {kAggregate, "regr_slope(y, x): the slope of the least-squares line."},
    {kAggregate, "regr_sxx(y, x): the sum of x's squared distances from its mean."},
    {kAggregate, "regr_sxy(y, x): the sum of the products of both distances from their means."},
    {kAggregate, "regr_syy(y, x): the sum of y's squared distances from its mean."},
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
