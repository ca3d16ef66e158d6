#include "operators/functions/row_functions.h"

#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"

namespace jaldi {

void add_row_functions(FunctionRegistry& registry, std::initializer_list<RowSignature> signatures) {
  for (const RowSignature& signature : signatures) {
    for (std::size_t omitted = 0; omitted <= signature.optional; ++omitted) {
      ScalarFunction function{
          .name = std::string(signature.name),
          .parameters = {signature.parameters.begin(), signature.parameters.end() - omitted},
          .result = signature.result.kind(),
          .kernel = row_by_row(signature.function)};
      if (signature.result.is_nested()) {
        function.resolve = [parameters = function.parameters,
                            result = signature.result](Arguments& arguments) {
          const bool fits = arguments.size() == parameters.size() && cast_arguments(arguments, parameters);
          return fits ? std::optional(result) : std::nullopt;
        };
      }
      registry.add(std::move(function), signature.help);
    }
  }
}

void add_row_function(FunctionRegistry& registry, std::string_view name,
                      std::optional<Type> (*resolve)(Arguments&), RowFunction function, std::string_view help,
                      bool strict) {
  registry.add({.name = std::string(name),
                .resolve = resolve,
                .kernel = row_by_row(function, strict),
                .strict = strict},
               help);
}

bool cast_arguments(std::span<Expr> arguments, std::span<const TypeKind> parameters) {
  if (arguments.size() > parameters.size()) return false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!conversion_cost(arguments[i].type(), parameters[i])) return false;
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = make_cast(arguments[i], parameters[i]);
  return true;
}

bool is_text_literal(const Expr& expr) {
  return expr.is_literal() && expr.type().is_text() && !expr.value().is_null();
}

}  // namespace jaldi
