#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "operators/expression/expr.h"
#include "runtime/columns/column.h"

namespace jaldi {

/// One batch of a call. There is at least one row, and the arguments have any encoding and width.
struct KernelInput {
  std::span<const Column> arguments;
  /// Of the result.
  const Type& type;
  std::size_t rows;
};

/// Computes a call for a batch. Each driver has its own copy, so it may keep state such as a compiled
/// pattern.
using Kernel = std::function<Column(const KernelInput&)>;

/// Puts implicit casts around the arguments and gives the result's type; or leaves them alone and gives
/// nullopt if they do not fit. Run again on what it made, it must change nothing.
using Resolver = std::function<std::optional<Type>(std::vector<Expr>& arguments)>;

/// One overload of a function or operator.
class ScalarFunction {
 public:
  std::string name;
  /// Empty if the signature is fixed.
  Resolver resolve;
  std::vector<TypeKind> parameters;
  TypeKind result = TypeKind::kVoid;
  /// Empty for the calls that the evaluator runs itself, because they need only some arguments for a row.
  Kernel kernel;
  /// Whether it is NULL whenever an argument is.
  bool strict = true;
  bool deterministic = true;
  /// A function of the first argument whose result, of `shared_type`, the kernel gets as a further argument,
  /// so that several calls on one value do that work once. The kernel must also do without it.
  std::shared_ptr<const ScalarFunction> shared_work;
  Type shared_type;
};

}  // namespace jaldi
