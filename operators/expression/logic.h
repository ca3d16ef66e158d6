#pragma once

#include <vector>

#include "operators/expression/expr.h"

// Builds and takes apart the calls whose meaning no registry can change. All throw kType as SQL would.

namespace jaldi {

/// The call of a name in `calls`, with Hive's implicit casts.
Expr make_call(std::string_view name, std::vector<Expr> arguments);

/// An explicit CAST; `expr` itself if it has that type.
Expr make_cast(Expr expr, const Type& type);

/// The type to which CASE, COALESCE and UNION ALL bring both.
Type common_type(const Type& left, const Type& right);

/// TRUE for no terms, and FALSE for no alternatives.
Expr make_and(std::vector<Expr> terms);
Expr make_or(std::vector<Expr> alternatives);

/// The terms of nested ANDs; none for TRUE.
std::vector<Expr> split_and(const Expr& condition);
std::vector<Expr> split_or(const Expr& condition);

/// Evaluates each deterministic call whose arguments are literals. One that fails is left as it is.
Expr fold_constants(const Expr& expr);

}  // namespace jaldi
