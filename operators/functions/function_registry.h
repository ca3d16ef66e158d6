#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "operators/expression/expr.h"

namespace jaldi {

/// Scalar functions and operators, by lower-case name.
class FunctionRegistry {
 public:
  /// Hive's built-in functions. Immutable; a session copies it to add its own.
  static const FunctionRegistry& builtin();

  [[nodiscard]] bool contains(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;

  /// The call, with Hive's implicit casts around its arguments. Throws kUnknownName or kType, without a span.
  [[nodiscard]] Expr call(std::string_view name, std::vector<Expr> arguments) const;
};

}  // namespace jaldi
