#include "operators/explode/table_functions.h"

#include <algorithm>
#include <optional>

#include "operators/functions/function_registry.h"
#include "runtime/error.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

struct TableFunction {
  std::string_view name;
  /// Gives nothing if the arguments do not fit.
  std::optional<TableCall> (*bind)(const std::vector<Expr>& arguments, const FunctionRegistry& functions);
  /// Completes "... takes".
  std::string_view takes;
  std::string_view help;
};

bool is_one(const std::vector<Expr>& arguments, TypeKind kind) {
  return arguments.size() == 1 && arguments[0].type().kind() == kind;
}

std::optional<TableCall> bind_explode(const std::vector<Expr>& arguments,
                                      const FunctionRegistry& /*functions*/) {
  if (is_one(arguments, TypeKind::kArray)) return TableCall{arguments[0], {"col"}};
  if (is_one(arguments, TypeKind::kMap)) return TableCall{arguments[0], {"key", "value"}};
  return std::nullopt;
}

std::optional<TableCall> bind_posexplode(const std::vector<Expr>& arguments,
                                         const FunctionRegistry& /*functions*/) {
  if (!is_one(arguments, TypeKind::kArray)) return std::nullopt;
  return TableCall{.list = arguments[0], .names = {"pos", "val"}, .has_position = true};
}

std::optional<TableCall> bind_inline(const std::vector<Expr>& arguments,
                                     const FunctionRegistry& /*functions*/) {
  if (!is_one(arguments, TypeKind::kArray)) return std::nullopt;
  const Type& element = arguments[0].type().element();
  if (element.kind() != TypeKind::kStruct) return std::nullopt;
  TableCall call{.list = arguments[0], .spreads_fields = true};
  for (const Field& field : element.fields()) call.names.push_back(to_lower(field.name));
  return call;
}

constexpr TableFunction kTableFunctions[] = {
    {"explode", bind_explode, "one ARRAY or MAP",
     "explode(a): a row for each element of an array, or for each key and value of a map."},
    {"inline", bind_inline, "one ARRAY of STRUCTs",
     "inline(a): a row for each struct of an array, with a column for each field."},
    {"posexplode", bind_posexplode, "one ARRAY",
     "posexplode(a): a row for each element of an array, after its position from 0."},
};

const TableFunction* find_table_function(std::string_view name) {
  return std::ranges::find(kTableFunctions, name, &TableFunction::name);
}

}  // namespace

bool is_table_function(std::string_view name) {
  return find_table_function(name) != std::end(kTableFunctions);
}

TableCall make_table_call(std::string_view name, const std::vector<Expr>& arguments,
                          const FunctionRegistry& functions) {
  const TableFunction& function = *find_table_function(name);
  if (std::optional<TableCall> call = function.bind(arguments, functions)) return std::move(*call);
  std::vector<std::string> types;
  for (const Expr& argument : arguments) types.push_back(argument.type().to_string());
  throw Error(ErrorCode::kType, std::string(name) + " takes " + std::string(function.takes) + ", not (" +
                                    join(types, ", ") + ")");
}

void describe_table_functions(FunctionRegistry& registry) {
  for (const TableFunction& function : kTableFunctions)
    registry.describe(function.name, FunctionKind::kTable, function.help);
}

}  // namespace jaldi
