#pragma once

#include "operators/expression/computation.h"

namespace jaldi {

/// Compiles AND, OR, CASE, COALESCE or an IN whose list is not constant. Each computes an argument only for
/// the rows that need it, so that other rows cannot make it fail.
std::unique_ptr<Computation> compile_conditional(const Expr& call, Compiler& compiler);

}  // namespace jaldi
