#pragma once

#include <string>
#include <string_view>

#include "operators/expression/expr.h"
#include "tests/support/rows.h"

namespace jaldi::testing {

/// Reads a small part of HiveQL: literals, columns, calls, CAST, IN and infix operators.
/// All operators bind alike, from left to right.
Expr parse_expr(std::string_view text, const Schema& columns = {});

std::string sql_of(const Expr& expr, const Schema& columns = {});

/// The rows for which a Predicate finds the condition true.
std::vector<RowId> selected_rows(const Expr& condition, const Batch& batch);

Column evaluate(const Expr& expr, const Batch& batch);

/// While it lives, kernels use vectors of at most 128, 256 or 512 bits, as `choice` picks.
class VectorWidthLimit {
 public:
  explicit VectorWidthLimit(std::size_t choice);
  ~VectorWidthLimit();
};

}  // namespace jaldi::testing
