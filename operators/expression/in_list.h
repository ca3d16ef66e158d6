#pragma once

#include "operators/expression/scalar_function.h"

namespace jaldi {

/// Whether this is an IN whose list holds only literals of a primitive type.
bool is_in_constants(const Expr& call);

/// The kernel of such a call. It takes only the first argument.
Kernel make_in_kernel(const Expr& call);

}  // namespace jaldi
