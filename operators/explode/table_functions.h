#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "operators/expression/expr.h"

namespace jaldi {

class FunctionRegistry;

/// A call of a table function, as a list to explode or as values to compute.
struct TableCall {
  /// An ARRAY or a MAP with an element for each row, or an INT that counts them. None for one row.
  Expr list;
  /// Of its columns, unless the query gives others.
  std::vector<std::string> names;
  /// The first column counts the elements from 0.
  bool has_position = false;
  /// The elements are structs, and each field is a column.
  bool spreads_fields = false;
  /// The columns, if they do not come from the list. They may repeat an argument.
  std::vector<Expr> values;
};

/// `name` is a table function. Throws kType, without a span.
TableCall make_table_call(std::string_view name, const std::vector<Expr>& arguments,
                          const FunctionRegistry& functions);

void describe_table_functions(FunctionRegistry& registry);

}  // namespace jaldi
