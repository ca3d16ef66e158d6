#pragma once

#include <memory>
#include <span>
#include <vector>

#include "operators/expression/expr.h"
#include "runtime/columns/batch.h"

// One driver owns each of these. They touch only the input columns that their expressions name, so the
// others may be empty Columns. Work on a dictionary's entries is kept while batches share its base.

namespace jaldi {

/// Computes expressions over batches, and what they have in common only once.
class Evaluator {
 public:
  explicit Evaluator(std::span<const Expr> expressions);
  Evaluator(Evaluator&&) noexcept;
  ~Evaluator();

  /// A column for each expression, in any encoding. A column reference costs nothing.
  std::vector<Column> evaluate(const Batch& input);

 private:
  struct Program;
  std::unique_ptr<Program> program_;
};

/// Finds the rows for which a BOOLEAN expression is true.
class Predicate {
 public:
  explicit Predicate(const Expr& condition);
  Predicate(Predicate&&) noexcept;
  ~Predicate();

  /// Ascending, and valid until the next call.
  RowIds select(const Batch& input);

 private:
  struct Program;
  std::unique_ptr<Program> program_;
};

}  // namespace jaldi
