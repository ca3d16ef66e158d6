#pragma once

#include <string>
#include <string_view>

#include "operators/aggregate/aggregate_call.h"
#include "operators/expression/expr.h"

// Expressions that stand alone, as in DAG files. Their columns are positions in `input`.
// Errors carry spans into `sql`.

namespace jaldi {

class FunctionRegistry;

/// The columns that such expressions can name. It indexes them at its first use, for all later ones.
class SqlInput {
 public:
  struct Index;

  SqlInput(const Schema& columns) : columns(columns) {}  // NOLINT(google-explicit-constructor)
  [[nodiscard]] Index& index() const;

  const Schema& columns;

 private:
  mutable std::shared_ptr<Index> index_;
};

template <typename Bound>
struct Named {
  Bound bound;
  /// What follows AS; else a bare column's name; else empty.
  std::string name;
};

/// "expression [AS name]". A field named "a.b" can be written a.b as well as `a.b`.
Named<Expr> bind_sql_expression(std::string_view sql, const SqlInput& input,
                                const FunctionRegistry& functions);

/// "function(arguments) [AS name]".
Named<AggregateCall> bind_sql_aggregate(std::string_view sql, const SqlInput& input,
                                        const FunctionRegistry& functions);

}  // namespace jaldi
