#pragma once

#include <initializer_list>

#include "operators/expression/row_function.h"
#include "operators/functions/function_registry.h"

namespace jaldi {

using Arguments = std::vector<Expr>;

/// A strict function of one row, whose arguments are cast to `parameters`.
struct RowSignature {
  std::string_view name;
  std::initializer_list<TypeKind> parameters;
  Type result;
  RowFunction function;
  std::string_view help;
  /// How many of the last parameters may be left out.
  std::size_t optional = 0;
};

void add_row_functions(FunctionRegistry& registry, std::initializer_list<RowSignature> signatures);

/// A function of one row whose resolver decides what it takes.
void add_row_function(FunctionRegistry& registry, std::string_view name,
                      std::optional<Type> (*resolve)(Arguments&), RowFunction function, std::string_view help,
                      bool strict = true);

/// Casts the arguments to the first so many `parameters`, or changes nothing and gives false.
bool cast_arguments(std::span<Expr> arguments, std::span<const TypeKind> parameters);

/// Whether it is a string constant that is not NULL.
bool is_text_literal(const Expr& expr);

}  // namespace jaldi
