#include "operators/explode/table_functions.h"

#include <algorithm>
#include <optional>

#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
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

std::vector<std::string> numbered(const std::string& prefix, std::size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) names.push_back(prefix + std::to_string(names.size()));
  return names;
}

/// One row, with `part_of(text, name)` for each of the names that follow the text.
std::optional<TableCall> bind_tuple(std::string_view part_of, const std::vector<Expr>& arguments,
                                    const FunctionRegistry& functions) {
  const auto is_text = [](const Type& type) { return type.is_text() || type.kind() == TypeKind::kVoid; };
  if (arguments.size() < 2 || !std::ranges::all_of(arguments, is_text, &Expr::type)) return std::nullopt;
  TableCall call{.names = numbered("c", arguments.size() - 1)};
  for (const Expr& name : std::span(arguments).subspan(1))
    call.values.push_back(functions.call(part_of, {arguments[0], name}));
  return call;
}

std::optional<TableCall> bind_json_tuple(const std::vector<Expr>& arguments,
                                         const FunctionRegistry& functions) {
  return bind_tuple("json_member", arguments, functions);
}

std::optional<TableCall> bind_parse_url_tuple(const std::vector<Expr>& arguments,
                                              const FunctionRegistry& functions) {
  return bind_tuple("url_part", arguments, functions);
}

std::optional<TableCall> bind_stack(const std::vector<Expr>& arguments, const FunctionRegistry& functions) {
  constexpr Int128 kMostRows = 1 << 20;
  if (arguments.size() < 2 || !arguments[0].is_literal() || !arguments[0].type().is_integer())
    return std::nullopt;
  const Value& count = arguments[0].value();
  if (count.is_null() || count.as_integer() < 1 || count.as_integer() > kMostRows) return std::nullopt;
  const auto rows = count.as<std::size_t>();
  const std::size_t width = (arguments.size() - 2) / rows + 1;
  std::vector<std::vector<Expr>> columns(width, std::vector(rows, Expr::literal({}, TypeKind::kVoid)));
  for (std::size_t i = 0; i + 1 < arguments.size(); ++i) columns[i % width][i / width] = arguments[i + 1];
  if (!std::ranges::all_of(columns, [](std::vector<Expr>& column) { return unify(column).has_value(); }))
    return std::nullopt;
  std::vector<Expr> structs;
  for (std::size_t row = 0; row < rows; ++row) {
    std::vector<Expr> fields;
    for (const std::vector<Expr>& column : columns) fields.push_back(column[row]);
    structs.push_back(functions.call("struct", std::move(fields)));
  }
  return TableCall{.list = fold_constants(functions.call("array", std::move(structs))),
                   .names = numbered("col", width),
                   .spreads_fields = true};
}

std::optional<TableCall> bind_replicate_rows(const std::vector<Expr>& arguments,
                                             const FunctionRegistry& functions) {
  if (arguments.size() < 2 || !arguments[0].type().is_integer()) return std::nullopt;
  const Expr has_rows = make_call(calls::kGreater, {arguments[0], Expr::integer(0)});
  const auto if_it_has_rows = [&](const Expr& value) {
    return make_call(calls::kCase, {has_rows, value, Expr::literal({}, value.type())});
  };
  TableCall call{.list = functions.call("replica_count", {arguments[0]}),
                 .names = numbered("col", arguments.size())};
  std::ranges::transform(arguments, std::back_inserter(call.values), if_it_has_rows);
  return call;
}

constexpr TableFunction kTableFunctions[] = {
    {"explode", bind_explode, "one ARRAY or MAP",
     "explode(a): a row for each element of an array, or for each key and value of a map."},
    {"inline", bind_inline, "one ARRAY of STRUCTs",
     "inline(a): a row for each struct of an array, with a column for each field."},
    {"json_tuple", bind_json_tuple, "a JSON text and one or more keys",
     "json_tuple(json, key, ...): one row, with the text of each key's value in a JSON object."},
    {"parse_url_tuple", bind_parse_url_tuple, "a URL and the names of one or more parts",
     "parse_url_tuple(url, part, ...): one row, with each part as parse_url names it, or as 'QUERY:key'."},
    {"replicate_rows", bind_replicate_rows, "an integer and one or more values",
     "replicate_rows(n, a, ...): n rows, each with all the arguments."},
    {"stack", bind_stack, "a constant number of rows, and then values with a common type for each column",
     "stack(n, a, ...): the values in n rows, filled one after the other."},
    {"posexplode", bind_posexplode, "one ARRAY",
     "posexplode(a): a row for each element of an array, after its position from 0."},
};

const TableFunction* find_table_function(std::string_view name) {
  return std::ranges::find(kTableFunctions, name, &TableFunction::name);
}

}  // namespace

TableCall make_table_call(std::string_view name, const std::vector<Expr>& arguments,
                          const FunctionRegistry& functions) {
  if (functions.is_added(name)) return bind_inline({functions.call(name, arguments)}, functions).value();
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
