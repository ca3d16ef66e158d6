#pragma once

#include <string_view>
#include <vector>

#include "operators/aggregate/accumulator.h"
#include "operators/expression/expr.h"

namespace jaldi {

/// An aggregate function is some accumulators over its arguments and a way from their states to a result.
/// Calls that have an accumulator and its arguments in common, as sum(x) and avg(x) do, share its work.
struct AggregateFunction {
  static constexpr std::size_t kAnyNumber = SIZE_MAX;

  std::string_view name;
  /// Puts implicit casts around the arguments and gives the result's type. Throws kType.
  Type (*bind)(std::string_view name, std::vector<Expr>& arguments);
  std::vector<AccumulatorFactory> accumulators;
  /// Gets a flat column of states from each accumulator. Null if the only one's states are the results.
  std::function<Column(std::span<const Column> states, const Type& result)> finish;
  Value result_of_no_rows;
  std::size_t min_arguments = 1;
  std::size_t max_arguments = 1;
  /// Whether a state grows with its group although the result does not.
  bool has_large_states = false;
};

using AggregateFunctions = std::vector<AggregateFunction>;

/// Throws kUnknownName.
const AggregateFunction& aggregate_function(std::string_view name);

// The families of functions.
AggregateFunctions sum_functions();
AggregateFunctions extreme_functions();
AggregateFunctions variance_functions();
AggregateFunctions covariance_functions();
AggregateFunctions collect_functions();
AggregateFunctions percentile_functions();
AggregateFunctions sketch_functions();
AggregateFunctions ngram_functions();

/// Casts an argument that Hive reads as a number to DOUBLE. Throws kType for any other.
Expr double_argument(std::string_view function, Expr argument);
/// Casts an integer to INT. Throws kType for any other argument.
Expr count_argument(std::string_view function, Expr argument);

/// For a DOUBLE that is computed from numbers.
Type bind_doubles(std::string_view name, std::vector<Expr>& arguments);
/// For a BIGINT that counts values of any type.
Type bind_count(std::string_view name, std::vector<Expr>& arguments);

std::vector<Type> types_of(std::span<const Expr> expressions);

}  // namespace jaldi
