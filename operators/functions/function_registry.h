#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "operators/expression/expr.h"

namespace jaldi {

class Column;
class Extensions;
struct KernelInput;

/// Scalar functions and operators, by lower-case name.
class FunctionRegistry {
 public:
  /// Gives another expression for a call, or no expression if the arguments do not fit.
  using Rewrite = Expr (*)(std::vector<Expr>& arguments);

  /// Hive's built-in functions. Immutable; a session copies it to add its own.
  static const FunctionRegistry& builtin();

  [[nodiscard]] bool contains(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;
  /// Throws kUnknownName.
  [[nodiscard]] const std::string& help(std::string_view name) const;

  /// The call, with Hive's implicit casts around its arguments. Throws kUnknownName or kType, without a span.
  [[nodiscard]] Expr call(std::string_view name, std::vector<Expr> arguments) const;

  // Each of these adds one overload, and a name keeps the first help text that it is given. A call takes the
  // first overload whose resolver accepts it, or else the fixed signature that needs the least conversion.

  /// A function of one row, as row_kernel.h describes. Its signature is deduced. Defined in families.h.
  template <auto kFunction>
  void add(std::string_view name, std::string_view help = {});
  void add(ScalarFunction function, std::string_view help = {});
  void add_rewrite(std::string_view name, Rewrite rewrite, std::string_view help);
  /// Another name for all the overloads that `name` has now.
  void add_alias(std::string_view alias, std::string_view name);

  /// What a program adds besides functions, if anything. It outlives the registry.
  const Extensions* extensions = nullptr;

 private:
  struct Entry {
    std::string help;
    std::vector<std::shared_ptr<const ScalarFunction>> overloads;
    Rewrite rewrite = nullptr;
  };

  void add_signature(std::string_view name, std::span<const TypeKind> parameters, TypeKind result,
                     Column (*kernel)(const KernelInput&), std::string_view help);
  [[nodiscard]] const Entry& find(std::string_view name) const;

  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace jaldi
