#pragma once

#include "operators/aggregate/accumulator.h"
#include "operators/functions/function_registry.h"
#include "runtime/columns/batch.h"

namespace jaldi {

/// One overload of a function that a plug-in or a program adds.
struct UserFunction {
  /// Gives a value for each row, of any type that converts to the declared one. One driver owns it.
  using Compute = std::function<Column(const Batch&)>;

  /// Reads types in HiveQL. After the last, "..." lets it stand any number of times. Throws kSyntax.
  void set_parameters(std::span<const std::string> types);

  std::string name;
  std::string help;
  FunctionKind kind = FunctionKind::kScalar;
  /// Nothing if it takes any arguments as they are.
  std::optional<std::vector<Type>> parameters;
  bool repeats_last_parameter = false;
  /// Of a table function, a STRUCT of its columns.
  Type result;
  bool deterministic = true;
  /// Otherwise it never sees a row with a NULL argument. No aggregate sees one whose first is NULL.
  bool takes_nulls = false;
  /// Is given the columns that its Compute will get. For a scalar function these are the arguments. So they
  /// are for a table function, which gives an ARRAY of rows. For an aggregate they are one column of states.
  std::function<Compute(const Schema&)> make_compute;
  /// For an aggregate. If it is empty, a state is an ARRAY with a STRUCT of the arguments of each row, and
  /// the result of no rows is NULL.
  std::function<std::unique_ptr<Accumulator>(const Schema& arguments)> make_accumulator;
};

/// Takes the place of whatever user function has the name of these overloads. Throws kInvalid if a built-in
/// function has it, or if they are not sound.
void add_user_function(FunctionRegistry& registry, std::vector<UserFunction> overloads);

}  // namespace jaldi
